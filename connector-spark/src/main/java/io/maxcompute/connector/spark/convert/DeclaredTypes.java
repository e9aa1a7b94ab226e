package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Spelling;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Decides whether a column can be read as the type that a user's schema gives it. */
public final class DeclaredTypes {
  private DeclaredTypes() {}

  /** Fails, naming the column, unless every declared field can be read. */
  public static void check(StructType declared, List<Column> columns, String table) {
    match(declared, columns, "", table);
  }

  private static void match(
      StructType declared, List<Column> columns, String parent, String table) {
    for (StructField field : declared.fields()) {
      int index = Columns.indexOf(columns, field.name());
      if (index < 0) {
        List<String> names = Columns.names(columns);
        throw new MaxComputeException(
            "Cannot read "
                + table
                + ": it has no column "
                + parent
                + field.name()
                + ". There are "
                + names
                + "."
                + Spelling.hint(field.name(), names));
      }
      checkType(field.dataType(), columns.get(index).type(), parent + field.name(), table);
    }
  }

  private static void checkType(DataType declared, McType type, String path, String table) {
    McType.Kind kind = type.kind();
    if (declared instanceof ArrayType array && kind == McType.Kind.ARRAY) {
      checkType(array.elementType(), type.element(), path + ".element", table);
    } else if (declared instanceof MapType map && kind == McType.Kind.MAP) {
      checkType(map.keyType(), type.key(), path + ".key", table);
      checkType(map.valueType(), type.value(), path + ".value", table);
    } else if (declared instanceof StructType struct && kind == McType.Kind.STRUCT) {
      match(struct, type.fields(), path + ".", table);
    } else if (!holds(declared, SparkTypes.toSpark(type))) {
      throw new MaxComputeException(
          "Cannot read column "
              + path
              + " of "
              + table
              + " as "
              + declared.sql()
              + ": it is "
              + type
              + ". Declare it as "
              + SparkTypes.toSpark(type).sql()
              + ", or leave the schema out.");
    }
  }

  private static boolean holds(DataType declared, DataType natural) {
    if (SparkTypes.isInteger(natural)) {
      return SparkTypes.isInteger(declared) && declared.defaultSize() >= natural.defaultSize();
    }
    if (natural instanceof DecimalType) {
      return declared instanceof DecimalType || declared instanceof StringType;
    }
    if (ValueWriters.isText(natural)) {
      return ValueWriters.isText(declared) || declared instanceof BinaryType;
    }
    return declared.equals(natural)
        || (natural instanceof FloatType && declared instanceof DoubleType);
  }
}
