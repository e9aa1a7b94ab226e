package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarCharType;

/** The type that each side uses for a type of the other. */
public final class FlinkTypes {
  private FlinkTypes() {}

  /** A column of an unsupported type shows as BYTES, and fails the jobs that use it. */
  public static DataType toFlink(McType type) {
    return switch (type.kind()) {
      case BOOLEAN -> DataTypes.BOOLEAN();
      case TINYINT -> DataTypes.TINYINT();
      case SMALLINT -> DataTypes.SMALLINT();
      case INT -> DataTypes.INT();
      case BIGINT -> DataTypes.BIGINT();
      case FLOAT -> DataTypes.FLOAT();
      case DOUBLE -> DataTypes.DOUBLE();
      case DECIMAL ->
          type.isWideDecimal()
              ? DataTypes.DECIMAL(38, 18)
              : DataTypes.DECIMAL(type.precision(), type.scale());
      case STRING, JSON -> DataTypes.STRING();
      case VARCHAR -> DataTypes.VARCHAR(type.length());
      case CHAR -> DataTypes.CHAR(type.length());
      case BINARY, UNSUPPORTED -> DataTypes.BYTES();
      case DATE -> DataTypes.DATE();
      case DATETIME -> DataTypes.TIMESTAMP_LTZ(3);
      case TIMESTAMP -> DataTypes.TIMESTAMP_LTZ(9);
      case TIMESTAMP_NTZ -> DataTypes.TIMESTAMP(9);
      case ARRAY -> DataTypes.ARRAY(toFlink(type.element()));
      case MAP -> DataTypes.MAP(toFlink(type.key()), toFlink(type.value()));
      case STRUCT -> row(type.fields());
    };
  }

  public static RowType rowType(List<Column> columns) {
    return (RowType) row(columns).notNull().getLogicalType();
  }

  /** The type for a new column; {@code column} names it in an error. */
  public static McType toMaxCompute(String column, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case BOOLEAN -> McType.BOOLEAN;
      case TINYINT -> McType.TINYINT;
      case SMALLINT -> McType.SMALLINT;
      case INTEGER -> McType.INT;
      case BIGINT -> McType.BIGINT;
      case FLOAT -> McType.FLOAT;
      case DOUBLE -> McType.DOUBLE;
      case DECIMAL ->
          McType.decimal(((DecimalType) type).getPrecision(), ((DecimalType) type).getScale());
      case CHAR ->
          length(type) >= 1 && length(type) <= McType.MAX_CHAR_LENGTH
              ? McType.character(length(type))
              : McType.STRING;
      case VARCHAR ->
          length(type) >= 1 && length(type) <= McType.MAX_VARCHAR_LENGTH
              ? McType.varchar(length(type))
              : McType.STRING;
      case BINARY, VARBINARY -> McType.BINARY;
      case DATE -> McType.DATE;
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          timePrecision(type) <= 3 ? McType.DATETIME : McType.TIMESTAMP;
      case TIMESTAMP_WITHOUT_TIME_ZONE -> McType.TIMESTAMP_NTZ;
      case ARRAY -> McType.array(toMaxCompute(column, ((ArrayType) type).getElementType()));
      case MAP ->
          McType.map(
              toMaxCompute(column, ((MapType) type).getKeyType()),
              toMaxCompute(column, ((MapType) type).getValueType()));
      case ROW ->
          McType.struct(
              ((RowType) type)
                  .getFields().stream()
                      .map(
                          field ->
                              new Column(field.getName(), toMaxCompute(column, field.getType())))
                      .toList());
      default ->
          throw new MaxComputeException(
              "Cannot create column "
                  + column
                  + ": MaxCompute has no type for "
                  + type.asSummaryString()
                  + ". Cast it.");
    };
  }

  /** The most characters of a CHAR or VARCHAR. */
  static int length(LogicalType text) {
    return text instanceof CharType fixed ? fixed.getLength() : ((VarCharType) text).getLength();
  }

  /** The digits below a second of either kind of timestamp. */
  static int timePrecision(LogicalType time) {
    return time instanceof TimestampType local
        ? local.getPrecision()
        : ((LocalZonedTimestampType) time).getPrecision();
  }

  private static DataType row(List<Column> columns) {
    return DataTypes.ROW(
        columns.stream()
            .map(column -> DataTypes.FIELD(column.name(), toFlink(column.type())))
            .toList());
  }
}
