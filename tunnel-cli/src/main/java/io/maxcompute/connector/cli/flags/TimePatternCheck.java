package io.maxcompute.connector.cli.flags;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds letters of a time pattern that are valid, but in the wrong case for what was meant. */
final class TimePatternCheck {
  /** Quoted text, or a run of one letter. */
  private static final Pattern TOKEN = Pattern.compile("'[^']*'?|([A-Za-z])\\1*");

  private TimePatternCheck() {}

  /** Says what is wrong, and which pattern was meant. */
  static Optional<String> findMistake(String pattern) {
    List<MatchResult> runs =
        TOKEN.matcher(pattern).results().filter(token -> token.group(1) != null).toList();
    String letters = runs.stream().map(run -> run.group(1)).collect(Collectors.joining());
    StringBuilder meant = new StringBuilder(pattern);
    Set<String> reasons = new LinkedHashSet<>();
    for (int i = 0; i < runs.size(); i++) {
      String reason = mistake(letters, i);
      if (reason != null) {
        reasons.add(reason);
        char letter = letters.charAt(i);
        char other = letter == 'K' ? 'H' : (char) (letter ^ 0x20);
        IntStream.range(runs.get(i).start(), runs.get(i).end())
            .forEach(at -> meant.setCharAt(at, other));
      }
    }
    return reasons.isEmpty()
        ? Optional.empty()
        : Optional.of(String.join(", and ", reasons) + ". Give '" + meant + "'");
  }

  /** {@code letters} has one letter for each run. */
  private static @Nullable String mistake(String letters, int index) {
    String before = letters.substring(0, index);
    String after = letters.substring(index + 1);
    boolean monthInMinutes = letters.matches(".*([yYu]m[dD]|[dD]m[yYu]|(?<![HhKk])m[dD][yYu]).*");
    return switch (letters.charAt(index)) {
      case 'Y' ->
          letters.contains("w")
              ? null
              : "Y is the year of the week, which is wrong around New Year";
      case 'D' -> letters.matches(".*[ML].*") || monthInMinutes ? "D is the day of the year" : null;
      case 'h', 'K' ->
          letters.matches(".*[aB].*")
              ? null
              : letters.charAt(index) + " counts 12 hours, with no 'a' for AM or PM";
      case 'm' -> monthInMinutes && !before.matches(".*[HhKk]") ? "m is the minute" : null;
      case 'M' ->
          before.matches(".*[HhKk]") && !after.matches("[dDyYu].*") ? "M is the month" : null;
      default -> null;
    };
  }
}
