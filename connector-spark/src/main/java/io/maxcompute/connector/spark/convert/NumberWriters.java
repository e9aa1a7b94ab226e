package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.util.function.BiConsumer;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.ShortType;
import org.jspecify.annotations.Nullable;

/** Writes any number to any numeric column, and refuses a value that would be rounded. */
final class NumberWriters {
  private NumberWriters() {}

  static @Nullable ValueWriter toInteger(DataType source) {
    if (source instanceof LongType) {
      return PlainWriter.LONG;
    } else if (source instanceof IntegerType) {
      return PlainWriter.INT;
    } else if (source instanceof ShortType) {
      return PlainWriter.SHORT;
    } else if (source instanceof ByteType) {
      return PlainWriter.BYTE;
    }
    return converting(
        source,
        (value, to) -> {
          try {
            to.writeLong(value.longValueExact());
          } catch (ArithmeticException e) {
            throw to.badValue(value, "it is not a whole number in the type's range");
          }
        });
  }

  static @Nullable ValueWriter toFloatingPoint(DataType source, McType target) {
    if (source instanceof DoubleType) {
      return PlainWriter.DOUBLE;
    } else if (source instanceof FloatType) {
      return PlainWriter.FLOAT;
    }
    boolean single = target.kind() == McType.Kind.FLOAT;
    return converting(
        source,
        (value, to) -> {
          double nearest = single ? value.floatValue() : value.doubleValue();
          String shown = single ? Float.toString((float) nearest) : Double.toString(nearest);
          if (new BigDecimal(shown).compareTo(value) != 0
              && new BigDecimal(nearest).compareTo(value) != 0) {
            throw to.badValue(value, "it would lose digits. Cast it to " + target + " first");
          }
          to.writeDouble(nearest);
        });
  }

  static @Nullable ValueWriter toDecimal(DataType source) {
    if (source instanceof DecimalType decimal && decimal.precision() <= Decimal.MAX_LONG_DIGITS()) {
      int precision = decimal.precision();
      int scale = decimal.scale();
      return (from, i, to) -> {
        if (from instanceof UnsafeRow row) {
          // It holds a short decimal as its unscaled value, so no object is needed.
          to.writeDecimal(row.getLong(i), scale);
        } else {
          Decimal value = from.getDecimal(i, precision, scale);
          to.writeDecimal(value.toUnscaledLong(), value.scale());
        }
      };
    }
    return converting(source, (value, to) -> to.writeDecimal(value));
  }

  private static @Nullable ValueWriter converting(
      DataType source, BiConsumer<BigDecimal, ColumnWriter> write) {
    if (source instanceof DecimalType decimal) {
      return (from, i, to) ->
          write.accept(
              from.getDecimal(i, decimal.precision(), decimal.scale()).toJavaBigDecimal(), to);
    }
    if (!(source instanceof NumericType)) {
      return null;
    }
    return (from, i, to) -> {
      Number value = (Number) from.get(i, source);
      if (!Double.isFinite(value.doubleValue())) {
        throw to.badValue(value, "it is not a finite number");
      }
      write.accept(new BigDecimal(value.toString()), to);
    };
  }
}
