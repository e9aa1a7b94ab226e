package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.upsert.UpsertSpec;
import io.maxcompute.connector.common.write.WriteSpec;
import io.maxcompute.connector.spark.convert.PartitionColumns;
import io.maxcompute.connector.spark.convert.RowWriter;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.StructType;

/** What the driver and the tasks both know about one write. */
record WriteJob(Settings settings, WriteSpec spec, StructType schema) implements Serializable {
  TableInfo table() {
    return spec.table();
  }

  boolean upserts() {
    return UpsertSpec.appliesTo(spec);
  }

  /** Fails on the driver for whatever is wrong with the columns. */
  void check() {
    if (settings.isSet(Options.DELETE_COLUMN) && !upserts()) {
      throw new OptionException(
          "Cannot use 'sink.delete-column' on "
              + table().id()
              + ": it needs an append to a table with a primary key.");
    }
    dataColumns();
    partitionColumns();
  }

  RowWriter dataColumns() {
    List<String> others = new ArrayList<>(Columns.names(table().partitionColumns()));
    settings.find(Options.DELETE_COLUMN).ifPresent(others::add);
    return new RowWriter(schema, table().columns(), others, table().id().toString());
  }

  PartitionColumns partitionColumns() {
    return new PartitionColumns(schema, table(), spec.fixed());
  }
}
