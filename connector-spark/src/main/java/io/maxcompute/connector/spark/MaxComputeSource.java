package io.maxcompute.connector.spark;

import io.maxcompute.connector.spark.runtime.Caller;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;

/**
 * The {@code maxcompute} format. Spark tells the mode of a {@code save} only to a source whose
 * table takes no batch write. So a save first gets such a table, and {@link Save} then writes to
 * the real one.
 */
public final class MaxComputeSource extends SourceTables
    implements DataSourceRegister, CreatableRelationProvider {
  @Override
  public String shortName() {
    return "maxcompute";
  }

  @Override
  public Table getTable(
      StructType schema, Transform[] partitioning, Map<String, String> properties) {
    Versions.check();
    return Caller.SAVE.isNearest()
        ? new Unwritable(schema)
        : super.getTable(schema, partitioning, properties);
  }

  /** Spark 4 asks this before a save. The write names the column that it cannot take. */
  @SuppressWarnings("MissingOverride")
  public boolean supportsDataType(DataType type) {
    return true;
  }

  @Override
  public BaseRelation createRelation(
      SQLContext context,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> options,
      Dataset<Row> data) {
    new Save(data, ScalaCollections.withOriginalKeys(options)).run(mode);
    return new BaseRelation() {
      @Override
      public SQLContext sqlContext() {
        return context;
      }

      @Override
      public StructType schema() {
        return data.schema();
      }
    };
  }

  @SuppressWarnings("deprecation")
  private record Unwritable(StructType schema) implements Table {
    @Override
    public String name() {
      return "maxcompute";
    }

    @Override
    public Set<TableCapability> capabilities() {
      return Set.of();
    }
  }
}
