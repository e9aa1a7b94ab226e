package io.maxcompute.connector.common.batch;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Consumer;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The arithmetic that avoids BigDecimal must agree with it. */
class Decimal128Test {
  @Property(seed = "1", tries = 5000)
  void rescalingAndParsingAgreeWithBigDecimal(
      @ForAll long unscaled,
      @ForAll @IntRange(min = -3, max = 25) int from,
      @ForAll @IntRange(min = 1, max = 38) int precision,
      @ForAll @IntRange(max = 38) int anyScale) {
    McType type = McType.decimal(precision, anyScale % (precision + 1));
    BigDecimal value = BigDecimal.valueOf(unscaled, from);
    BigDecimal expected = value.setScale(type.scale(), RoundingMode.DOWN);
    boolean fits = expected.compareTo(value) == 0 && expected.precision() <= precision;
    List<Consumer<ColumnWriter>> ways =
        List.of(
            writer -> writer.writeDecimal(unscaled, from),
            writer -> writer.writeDecimal(value),
            writer -> writer.writeString(value.toPlainString()));
    for (Consumer<ColumnWriter> way : ways) {
      BatchBuilder builder = new BatchBuilder(List.of(new Column("d", type)), 100);
      if (fits) {
        way.accept(builder.column(0));
        Vector vector = builder.batch().column(0);
        assertThat(vector.getDecimal(0)).isEqualTo(expected);
        assertThat(vector.decimalFitsLong(0)).isEqualTo(expected.unscaledValue().bitLength() < 64);
      } else {
        assertThatThrownBy(() -> way.accept(builder.column(0)))
            .isInstanceOf(BadValueException.class);
      }
    }
  }

  @Property(seed = "2", tries = 3000)
  void printingAgreesWithBigDecimal(
      @ForAll long high, @ForAll long low, @ForAll @IntRange(max = 38) int scale) {
    BigInteger unscaled =
        BigInteger.valueOf(high).shiftLeft(64).add(new BigInteger(Long.toUnsignedString(low)));
    byte[] text = new byte[Decimal128.MAX_PRINTED_LENGTH];
    int start = Decimal128.print(high, low, scale, text, text.length);
    assertThat(new String(text, start, text.length - start, US_ASCII))
        .isEqualTo(new BigDecimal(unscaled, scale).toPlainString());
  }
}
