package io.maxcompute.connector.it.twins.generate;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/** Marks in a statement's text: where the twins differ, and what shrinking may leave out. */
public final class Markup {
  private static final Pattern EITHER = Pattern.compile("«([^«¦»]*)¦([^«¦»]*)»");
  private static final Pattern OPTIONAL = Pattern.compile("⟦([^⟦⟧§]*)§([^⟦⟧]*)⟧");
  private static final Pattern TAG = Pattern.compile("⟦([^⟦⟧§]*)§");

  private Markup() {}

  static String either(String maxCompute, String own) {
    return "«" + maxCompute + "¦" + own + "»";
  }

  /** The pieces that share a tag are left out together, from all statements. */
  static String optional(String tag, String text) {
    return "⟦" + tag + "§" + text + "⟧";
  }

  static String forMaxCompute(String text) {
    return choose(text, "$1");
  }

  static String forOwn(String text) {
    return choose(text, "$2");
  }

  public static List<String> tags(String text) {
    return TAG.matcher(text).results().map(match -> match.group(1)).toList();
  }

  /** The plain text, less the pieces with these tags. */
  public static String without(String text, Predicate<String> leftOut) {
    String fewer =
        OPTIONAL.matcher(text).replaceAll(match -> leftOut.test(match.group(1)) ? "" : "$2");
    return fewer.equals(text) ? text : without(fewer, leftOut);
  }

  private static String choose(String text, String group) {
    String fewer = EITHER.matcher(text).replaceAll(group);
    return fewer.equals(text) ? text : choose(fewer, group);
  }
}
