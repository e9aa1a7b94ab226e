package io.maxcompute.connector.it.chaos;

import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks that the table of a failed write is as its error message says. */
record FailureCheck(Contents before, Contents expected, Contents found, String error) {
  private static final Pattern AMONG_COMMITS =
      Pattern.compile("Published: \\[(.*?)]\\. Unknown: \\[(.*?)]\\. Not published: \\[(.*?)]");
  private static final Pattern NOT_EMPTIED =
      Pattern.compile("are published, but .*? may still hold old rows: \\[(.*?)]");
  private static final Pattern PUBLISHED =
      Pattern.compile("(is committed|are published), but could not be checked");

  Outcome verify() {
    String claim = "the job failed with: " + error;
    Optional<Matcher> among = find(AMONG_COMMITS);
    Optional<Matcher> notEmptied = find(NOT_EMPTIED);
    if (among.isPresent()) {
      List<String> published = list(among.get().group(1));
      List<String> unknown = list(among.get().group(2));
      for (String partition : found.partitionsOfEither(expected)) {
        boolean isNew =
            published.contains(partition)
                || (unknown.contains(partition) && found.sameIn(partition, expected));
        found.require(partition, isNew ? expected : before, claim);
      }
      requireNoneVanished(claim);
    } else if (notEmptied.isPresent()) {
      List<String> stale = list(notEmptied.get().group(1));
      for (String partition : found.partitionsOfEither(expected)) {
        boolean isOld = stale.contains(partition) && !found.in(partition).isEmpty();
        found.require(partition, isOld ? before : expected, claim);
      }
    } else if (PUBLISHED.matcher(error).find()) {
      found.require(expected, claim);
    } else if (error.contains("outcome unknown")) {
      requireAllOrNothing(claim);
      return Outcome.UNKNOWN;
    } else {
      found.require(before, claim);
      return Outcome.UNCHANGED;
    }
    return Outcome.PARTLY_PUBLISHED;
  }

  /**
   * An overwrite empties the partitions without new rows last, so those must still have their rows.
   */
  private void requireNoneVanished(String claim) {
    before.partitions().stream()
        .filter(partition -> expected.in(partition).isEmpty())
        .forEach(partition -> found.require(partition, before, claim));
  }

  /**
   * Even when all rows are published, the partitions that an overwrite empties last may still have
   * rows.
   */
  private void requireAllOrNothing(String claim) {
    if (!found.sameAs(before)) {
      for (String partition : found.partitionsOfEither(expected)) {
        boolean leftover = expected.in(partition).isEmpty() && !partition.isEmpty();
        found.require(partition, leftover ? before : expected, claim);
      }
    }
  }

  private Optional<Matcher> find(Pattern pattern) {
    return Optional.of(pattern.matcher(error)).filter(Matcher::find);
  }

  private static List<String> list(String text) {
    return text.isEmpty() ? List.of() : List.of(text.split("; "));
  }
}
