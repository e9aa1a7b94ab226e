package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;

/** A number that is taken has the value that the JDK reads in its text. */
public final class NumberFuzzer {
  private static final List<String> TYPES =
      List.of(
          "bigint",
          "tinyint",
          "decimal(38,18)",
          "decimal(9,0)",
          "decimal(30,25)",
          "decimal",
          "double",
          "float",
          "boolean");

  private NumberFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    byte[] bytes = Fuzzing.text(input);
    Object value = Fuzzing.parse(Fuzzing.choose(input, TYPES), Fuzzing.format(null), bytes);
    String text = LocalNumbers.inAscii(new String(bytes, UTF_8).strip());
    if (value instanceof Double number) {
      assertThat(!Double.isFinite(number) || number.equals(Double.valueOf(text))).isTrue();
    } else if (value instanceof Float number) {
      assertThat(!Float.isFinite(number) || number.equals(Float.valueOf(text))).isTrue();
    } else if (value instanceof Number number) {
      assertThat(new BigDecimal(number.toString())).isEqualByComparingTo(new BigDecimal(text));
    }
  }
}
