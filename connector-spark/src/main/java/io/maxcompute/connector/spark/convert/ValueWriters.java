package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.ColumnWriter;
import io.maxcompute.connector.common.config.Spelling;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Chooses how values of a Spark type reach a column. None of the ways changes a value. */
final class ValueWriters {
  private final String table;

  ValueWriters(String table) {
    this.table = table;
  }

  ValueWriter of(DataType source, McType target, String path) {
    ValueWriter writer =
        source instanceof NullType ? (from, i, to) -> to.writeNull() : find(source, target, path);
    if (writer == null) {
      throw new MaxComputeException(
          "Cannot write "
              + source.sql()
              + " to column "
              + path
              + " ("
              + target
              + ") of "
              + table
              + ". Cast it to "
              + SparkTypes.toSpark(target).sql()
              + " first.");
    }
    return writer;
  }

  private @Nullable ValueWriter find(DataType source, McType target, String path) {
    boolean natural = source.equals(SparkTypes.toSpark(target));
    return switch (target.kind()) {
      case BOOLEAN -> natural ? PlainWriter.BOOLEAN : null;
      case TINYINT, SMALLINT, INT, BIGINT -> NumberWriters.toInteger(source);
      case FLOAT, DOUBLE -> NumberWriters.toFloatingPoint(source, target);
      case DECIMAL -> isText(source) ? PlainWriter.TEXT : NumberWriters.toDecimal(source);
      case STRING, VARCHAR, JSON, BINARY -> toBytes(source);
      case CHAR -> isText(source) ? toChar(target.length()) : toBytes(source);
      case DATE -> natural ? PlainWriter.DATE : null;
      case DATETIME, TIMESTAMP, TIMESTAMP_NTZ -> natural ? PlainWriter.MICROS : null;
      case ARRAY -> source instanceof ArrayType array ? toArray(array, target, path) : null;
      case MAP -> source instanceof MapType map ? toMap(map, target, path) : null;
      case STRUCT -> source instanceof StructType struct ? toStruct(struct, target, path) : null;
      case UNSUPPORTED -> null;
    };
  }

  static boolean isText(DataType type) {
    return type instanceof StringType || type instanceof VarcharType || type instanceof CharType;
  }

  /** Padding is no part of a CHAR's value, so a wider one fits if the rest of it does. */
  private static ValueWriter toChar(int length) {
    return (from, i, to) -> {
      UTF8String text = from.getUTF8String(i);
      if (text.numBytes() <= length) {
        PlainWriter.TEXT.writeNonNull(from, i, to);
      } else {
        PlainWriter.TEXT.writeNonNull(
            new GenericInternalRow(new Object[] {text.trimRight()}), 0, to);
      }
    };
  }

  private static @Nullable ValueWriter toBytes(DataType source) {
    if (isText(source)) {
      return PlainWriter.TEXT;
    }
    return source instanceof BinaryType ? PlainWriter.BINARY : null;
  }

  private ValueWriter toArray(ArrayType source, McType target, String path) {
    ValueWriter element = of(source.elementType(), target.element(), path + ".element");
    return (from, i, to) -> {
      to.begin();
      writeAll(element, from.getArray(i), to.element());
      to.end();
    };
  }

  private ValueWriter toMap(MapType source, McType target, String path) {
    ValueWriter key = of(source.keyType(), target.key(), path + ".key");
    ValueWriter value = of(source.valueType(), target.value(), path + ".value");
    return (from, i, to) -> {
      MapData map = from.getMap(i);
      to.begin();
      writeAll(key, map.keyArray(), to.key());
      writeAll(value, map.valueArray(), to.value());
      to.end();
    };
  }

  private static void writeAll(ValueWriter writer, ArrayData values, ColumnWriter to) {
    for (int i = 0; i < values.numElements(); i++) {
      ValueWriter.write(writer, values, i, to);
    }
  }

  private ValueWriter toStruct(StructType source, McType target, String path) {
    List<Column> fields = target.fields();
    rejectUnknownFields(source, Columns.names(fields), path + ".");
    int[] positions = positions(source, fields, path + ".");
    ValueWriter[] writers = writers(source, positions, fields, path + ".");
    return (from, i, to) -> {
      InternalRow struct = from.getStruct(i, writers.length);
      to.begin();
      for (int field = 0; field < writers.length; field++) {
        ValueWriter.write(writers[field], struct, positions[field], to.field(field));
      }
      to.end();
    };
  }

  ValueWriter[] writers(StructType source, int[] positions, List<Column> columns, String parent) {
    return IntStream.range(0, positions.length)
        .mapToObj(
            i ->
                of(
                    source.fields()[positions[i]].dataType(),
                    columns.get(i).type(),
                    parent + columns.get(i).name()))
        .toArray(ValueWriter[]::new);
  }

  /** Where each column is in the source, refusing to fill a missing one with NULL. */
  int[] positions(StructType source, List<Column> columns, String parent) {
    List<String> missing =
        Columns.names(columns).stream()
            .filter(name -> SparkTypes.indexOf(source, name) < 0)
            .map(name -> parent + name)
            .toList();
    if (!missing.isEmpty()) {
      throw new MaxComputeException(
          "Cannot write to "
              + table
              + ": the data lacks the columns "
              + missing
              + ". Add them, with lit(null) for one that should stay empty.");
    }
    return columns.stream().mapToInt(column -> SparkTypes.indexOf(source, column.name())).toArray();
  }

  /** Refuses a field whose values would go nowhere. */
  void rejectUnknownFields(StructType source, List<String> known, String parent) {
    String[] names = source.fieldNames();
    for (int i = 0; i < names.length; i++) {
      if (SparkTypes.indexOf(source, names[i]) != i) {
        throw new MaxComputeException(
            "Cannot write to "
                + table
                + ": the data has column "
                + parent
                + names[i]
                + " twice. Drop one.");
      }
      if (known.stream().noneMatch(names[i]::equalsIgnoreCase)) {
        throw new MaxComputeException(
            "Cannot write to "
                + table
                + ": it has no column "
                + parent
                + names[i]
                + ". There are "
                + known
                + "."
                + Spelling.hint(names[i], known));
      }
    }
  }
}
