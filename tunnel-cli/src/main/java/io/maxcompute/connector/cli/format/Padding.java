package io.maxcompute.connector.cli.format;

import java.io.IOException;

/** The spaces in unquoted fields that are no part of their values. */
enum Padding {
  NONE,
  /** One after each separator. */
  SINGLE,
  /** All at the start of a field. */
  LEADING,
  /** All at both ends, as in columns that were lined up. */
  AROUND;

  private static final String ADVICE =
      "Give --skip-spaces true to drop them, or --skip-spaces false to keep them.";

  /**
   * If the header has a space after each separator, the same spaces in the records are padding.
   * Without a header they may be data, so they are kept with a notice.
   *
   * @param ahead at the header, or else at the first record
   */
  static Padding find(Head head, RecordReader ahead, boolean hasHeader, Notices notices)
      throws IOException {
    if (!head.next(ahead) || !ahead.fields().areSpaced()) {
      return NONE;
    }
    if (!hasHeader) {
      if (head.next(ahead) && ahead.fields().areSpaced()) {
        notices.add(
            head.name(), "a space follows every separator, and text keeps its spaces. " + ADVICE);
      }
      return NONE;
    }
    boolean linedUp =
        ahead.fields().texts().stream()
            .anyMatch(name -> name.startsWith("  ") || (name.endsWith(" ") && !name.isBlank()));
    boolean seen = false;
    while (head.next(ahead)) {
      if (ahead.fields().lackASpace()) {
        if (!seen) {
          return NONE;
        }
        throw ahead.bad(
            "a space follows every separator of the header and the first records, but not of %s, so the spaces may be data. %s"
                .formatted(ahead.show(), ADVICE));
      }
      seen |= ahead.fields().areSpaced();
    }
    notices.add(
        head.name(),
        "the spaces beside its separators are dropped, since its header has them too. --skip-spaces false keeps them.");
    return linedUp ? AROUND : SINGLE;
  }
}
