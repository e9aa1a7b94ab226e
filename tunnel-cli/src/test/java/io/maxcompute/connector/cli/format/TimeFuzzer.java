package io.maxcompute.connector.cli.format;

import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** Dates and times, in the built-in spellings and by a pattern. */
public final class TimeFuzzer {
  private static final List<String> TYPES =
      List.of("date", "datetime", "timestamp", "timestamp_ntz");
  private static final ValueFormat BUILT_IN = Fuzzing.format(null);
  private static final ValueFormat BY_PATTERN =
      Fuzzing.format(
          DateTimeFormatter.ofPattern("d/M/u[ H:mm[:ss[.n]]][XXX][ VV]", Locale.ENGLISH));

  private TimeFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    ValueFormat format = Fuzzing.choose(input, List.of(BUILT_IN, BUILT_IN, BY_PATTERN));
    Fuzzing.parse(Fuzzing.choose(input, TYPES), format, Fuzzing.text(input));
  }
}
