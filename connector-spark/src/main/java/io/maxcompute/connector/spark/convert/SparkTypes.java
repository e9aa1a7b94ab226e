package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.CharType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.VarcharType;
import org.jspecify.annotations.Nullable;

/** The Spark type of each MaxCompute type, and the reverse. */
public final class SparkTypes {
  private static final int WIDE_DECIMAL_SCALE = 18;

  private SparkTypes() {}

  public static StructType toSpark(List<Column> columns) {
    return new StructType(columns.stream().map(SparkTypes::toSpark).toArray(StructField[]::new));
  }

  private static StructField toSpark(Column column) {
    StructField field =
        DataTypes.createStructField(column.name(), toSpark(column.type()), column.nullable());
    String comment = column.comment();
    return comment == null || comment.isEmpty() ? field : field.withComment(comment);
  }

  static DataType toSpark(McType type) {
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BooleanType;
      case TINYINT -> DataTypes.ByteType;
      case SMALLINT -> DataTypes.ShortType;
      case INT -> DataTypes.IntegerType;
      case BIGINT -> DataTypes.LongType;
      case FLOAT -> DataTypes.FloatType;
      case DOUBLE -> DataTypes.DoubleType;
      case DECIMAL ->
          type.isWideDecimal()
              ? new DecimalType(DecimalType.MAX_PRECISION(), WIDE_DECIMAL_SCALE)
              : new DecimalType(type.precision(), type.scale());
      case STRING, JSON -> DataTypes.StringType;
      // Their constructors differ between releases.
      case VARCHAR, CHAR -> DataType.fromJson('"' + type.toSql().toLowerCase(Locale.ROOT) + '"');
      // An unsupported column needs some type, so that queries on the other columns can run.
      case BINARY, UNSUPPORTED -> DataTypes.BinaryType;
      case DATE -> DataTypes.DateType;
      case DATETIME, TIMESTAMP -> DataTypes.TimestampType;
      case TIMESTAMP_NTZ -> DataTypes.TimestampNTZType;
      case ARRAY -> DataTypes.createArrayType(toSpark(type.element()));
      case MAP -> DataTypes.createMapType(toSpark(type.key()), toSpark(type.value()));
      case STRUCT -> toSpark(type.fields());
    };
  }

  /**
   * The form that plans have, where a CHAR or VARCHAR is a string with its type in the field's
   * metadata.
   */
  public static StructType asPlanned(StructType schema) {
    return CharVarcharUtils.replaceCharVarcharWithStringInSchema(schema);
  }

  /** Whether a column that is created with the type's Spark type gets this type. */
  public static boolean survives(McType type) {
    return toMaxCompute("", toSpark(type)).equals(type);
  }

  public static boolean areShownAlike(McType left, McType right) {
    return toSpark(left).equals(toSpark(right));
  }

  /** The columns of a table to create. */
  public static List<Column> toMaxCompute(StructType schema) {
    return Arrays.stream(CharVarcharUtils.getRawSchema(schema).fields())
        .map(
            field ->
                new Column(
                    field.name(),
                    toMaxCompute(field.name(), field.dataType()),
                    field.nullable(),
                    commentOf(field)))
        .toList();
  }

  public static @Nullable String commentOf(StructField field) {
    return field.getComment().isDefined() ? field.getComment().get() : null;
  }

  private static McType toMaxCompute(String path, DataType type) {
    if (type instanceof DecimalType decimal) {
      return McType.decimal(decimal.precision(), decimal.scale());
    } else if (type instanceof VarcharType text) {
      return McType.varchar(text.length());
    } else if (type instanceof CharType text) {
      return McType.character(text.length());
    } else if (type instanceof ArrayType array) {
      return McType.array(toMaxCompute(path + ".element", array.elementType()));
    } else if (type instanceof MapType map) {
      return McType.map(
          toMaxCompute(path + ".key", map.keyType()),
          toMaxCompute(path + ".value", map.valueType()));
    } else if (type instanceof StructType struct) {
      return McType.struct(
          Arrays.stream(struct.fields())
              .map(
                  field ->
                      new Column(
                          field.name(), toMaxCompute(path + "." + field.name(), field.dataType())))
              .toList());
    }
    return Stream.of(
            McType.BOOLEAN,
            McType.TINYINT,
            McType.SMALLINT,
            McType.INT,
            McType.BIGINT,
            McType.FLOAT,
            McType.DOUBLE,
            McType.STRING,
            McType.BINARY,
            McType.DATE,
            McType.TIMESTAMP,
            McType.TIMESTAMP_NTZ)
        .filter(candidate -> toSpark(candidate).equals(type))
        .findFirst()
        .orElseThrow(
            () ->
                new MaxComputeException(
                    "Cannot create column "
                        + path
                        + ": MaxCompute has no type for "
                        + type.sql()
                        + ". Cast it to another."));
  }

  /** The position of the field with this name, in any case, or -1. */
  public static int indexOf(StructType struct, String name) {
    StructField[] fields = struct.fields();
    return IntStream.range(0, fields.length)
        .filter(i -> fields[i].name().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  /** A top-level column, whatever characters its name has. */
  public static NamedReference reference(String name) {
    return Expressions.column(Sql.name(name));
  }

  public static boolean isInteger(DataType type) {
    return type instanceof ByteType
        || type instanceof ShortType
        || type instanceof IntegerType
        || type instanceof LongType;
  }
}
