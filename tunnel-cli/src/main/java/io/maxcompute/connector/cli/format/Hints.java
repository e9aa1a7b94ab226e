package io.maxcompute.connector.cli.format;

import io.maxcompute.connector.common.type.McType;
import java.util.regex.Pattern;

/** Guesses why a record was refused. A hint is a sentence that starts with a space, or is empty. */
final class Hints {
  private static final Pattern NULL_WORD =
      Pattern.compile("(?i)\\s*(null|none|nil|n/?a|#n/a|nan|nat|\\\\N|-+|\\?)\\s*");

  private Hints() {}

  /** Names a separator that would give this record more fields than it has. */
  static String forSeparator(RecordReader record) {
    String line = String.join("", record.fields().texts());
    if (line.length() > 3 && line.chars().filter(c -> c == 0).count() > line.length() / 3) {
      return " The file looks like UTF-16: give -c UTF-16LE or -c UTF-16BE.";
    }
    String best = "";
    long most = record.fields().count - 1L;
    for (char candidate : ";\t|,\u0001".toCharArray()) {
      long count = line.chars().filter(c -> c == candidate).count();
      if (count > most && candidate != record.dialect().delimiter()[0]) {
        most = count;
        best = candidate == '\t' ? "\\t" : candidate == 1 ? "\\u0001" : String.valueOf(candidate);
      }
    }
    return best.isEmpty() ? "" : " The separator seems to be another: give -fd '" + best + "'.";
  }

  /** For a field that its column has refused. */
  static String forValue(RecordReader record, int field, McType type) {
    String text = record.fields().text(field);
    if (ValueParser.isText(type) || text.isEmpty()) {
      return "";
    }
    if (NULL_WORD.matcher(text).matches()) {
      return " If it stands for NULL, give -ni '" + text.strip() + "'.";
    }
    if (record.fields().texts().stream().anyMatch(Footers.TOTALS.asMatchPredicate())) {
      return " The line looks like a row of totals: remove it, or discard it with -dbr true.";
    }
    if (record.line() == 1) {
      return " If this line is a header, give -h true; if it is a title, --skip-lines 1."
          + forSeparator(record);
    }
    return record.line() == 2 && text.chars().noneMatch(Character::isDigit)
        ? " If this line belongs to the header, as a row of units does, remove it or discard it with -dbr true."
        : "";
  }
}
