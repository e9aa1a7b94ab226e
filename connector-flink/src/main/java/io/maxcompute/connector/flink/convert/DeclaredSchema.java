package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Spelling;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Checks the columns that a job declares against those of the table. A read may widen a type; a
 * write may use any type of the column's family, since each value is checked.
 */
public final class DeclaredSchema {
  private static final List<LogicalTypeRoot> INTEGERS =
      List.of(
          LogicalTypeRoot.TINYINT,
          LogicalTypeRoot.SMALLINT,
          LogicalTypeRoot.INTEGER,
          LogicalTypeRoot.BIGINT);

  private final boolean writing;

  private DeclaredSchema(boolean writing) {
    this.writing = writing;
  }

  /** A read may leave columns out. */
  public static void checkReadable(RowType declared, Relation relation) {
    new DeclaredSchema(false).check("read " + relation, declared, relation.allColumns(), List.of());
  }

  /** Also refuses a schema that lacks one of {@code required}. */
  public static void checkWritable(RowType declared, TableInfo table, List<Column> required) {
    new DeclaredSchema(true)
        .check("write to " + table.id(), declared, table.allColumns(), required);
  }

  /** The position of the field with this name in any case, or -1. */
  public static int indexOf(RowType row, String name) {
    return IntStream.range(0, row.getFieldCount())
        .filter(i -> row.getFields().get(i).getName().equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  private void check(String action, RowType declared, List<Column> actual, List<Column> required) {
    List<String> problems = new ArrayList<>();
    for (int i = 0; i < declared.getFieldCount(); i++) {
      String name = declared.getFields().get(i).getName();
      LogicalType type = declared.getTypeAt(i);
      int index = Columns.indexOf(actual, name);
      if (index < 0) {
        problems.add(
            "There is no column " + name + "." + Spelling.hint(name, Columns.names(actual)));
      } else if (indexOf(declared, name) != i) {
        problems.add("Column " + name + " is declared twice: MaxCompute ignores case.");
      } else if (!fits(type, actual.get(index).type())) {
        McType stored = actual.get(index).type();
        problems.add(
            "Column "
                + name
                + " is declared as "
                + type.asSummaryString()
                + " but is "
                + stored
                + "; declare it as "
                + FlinkTypes.toFlink(stored)
                + ".");
      }
    }
    for (Column column : required) {
      if (indexOf(declared, column.name()) < 0) {
        problems.add(
            "Column "
                + column.name()
                + " is missing; declare it as "
                + FlinkTypes.toFlink(column.type())
                + ".");
      }
    }
    if (!problems.isEmpty()) {
      throw new MaxComputeException(
              "Cannot "
                  + action
                  + ": the declared schema disagrees with "
                  + Columns.describe(actual)
                  + ". "
                  + String.join(" ", problems))
          .permanent();
    }
  }

  private boolean fits(LogicalType declared, McType stored) {
    LogicalTypeRoot root = declared.getTypeRoot();
    boolean text = declared.is(LogicalTypeFamily.CHARACTER_STRING);
    return switch (stored.kind()) {
      case BOOLEAN -> root == LogicalTypeRoot.BOOLEAN;
      case TINYINT, SMALLINT, INT, BIGINT ->
          INTEGERS.indexOf(root)
              >= (writing
                  ? 0
                  : INTEGERS.indexOf(FlinkTypes.toFlink(stored).getLogicalType().getTypeRoot()));
      case FLOAT -> root == LogicalTypeRoot.FLOAT || (!writing && root == LogicalTypeRoot.DOUBLE);
      case DOUBLE -> root == LogicalTypeRoot.DOUBLE || (writing && root == LogicalTypeRoot.FLOAT);
      case DECIMAL ->
          declared instanceof DecimalType number
              ? holds(number, stored)
              : text && isUnbounded(declared);
      case STRING, JSON -> text && (writing || isUnbounded(declared));
      case VARCHAR, CHAR -> text && (writing || FlinkTypes.length(declared) >= stored.length());
      case BINARY ->
          writing
              ? declared.is(LogicalTypeFamily.BINARY_STRING)
              : declared instanceof VarBinaryType bytes
                  && bytes.getLength() == VarBinaryType.MAX_LENGTH;
      case DATE -> root == LogicalTypeRoot.DATE;
      case DATETIME, TIMESTAMP ->
          declared instanceof LocalZonedTimestampType || declared instanceof TimestampType;
      case TIMESTAMP_NTZ -> declared instanceof TimestampType;
      case ARRAY ->
          declared instanceof ArrayType array
              && fitsInside(array.getElementType(), stored.element());
      case MAP ->
          declared instanceof MapType map
              && fits(map.getKeyType(), stored.key())
              && fitsInside(map.getValueType(), stored.value());
      case STRUCT -> declared instanceof RowType row && fitsFields(row, stored.fields());
      // Refused by the jobs that use the column, and only by those.
      case UNSUPPORTED -> true;
    };
  }

  /** Flink reads a NULL as zero where it expects none, and nested values can always be NULL. */
  private boolean fitsInside(LogicalType declared, McType stored) {
    return (writing || declared.isNullable()) && fits(declared, stored);
  }

  private boolean fitsFields(RowType row, List<Column> fields) {
    for (int i = 0; i < row.getFieldCount(); i++) {
      String name = row.getFields().get(i).getName();
      int index = Columns.indexOf(fields, name);
      if (index < 0
          || indexOf(row, name) != i
          || !fitsInside(row.getTypeAt(i), fields.get(index).type())) {
        return false;
      }
    }
    return !writing || row.getFieldCount() == fields.size();
  }

  private boolean holds(DecimalType declared, McType stored) {
    return writing
        || stored.isWideDecimal()
        || (declared.getScale() >= stored.scale()
            && declared.getPrecision() - declared.getScale()
                >= stored.precision() - stored.scale());
  }

  private static boolean isUnbounded(LogicalType text) {
    return FlinkTypes.length(text) == VarCharType.MAX_LENGTH;
  }
}
