package io.maxcompute.connector.flink.catalog;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.PartitionSelection;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.flink.convert.KeyValues;
import io.maxcompute.connector.flink.table.StatementLookups;
import java.util.Optional;
import org.apache.flink.table.functions.ScalarFunction;

/** {@code max_pt('t')}. The planner folds it into a literal, which then prunes. */
public final class MaxPt extends ScalarFunction {
  private static final long serialVersionUID = 1L;

  static final String NAME = "max_pt";

  private final Settings settings;
  private final String database;

  MaxPt(Settings settings, String database) {
    this.settings = settings;
    this.database = database;
  }

  /** The greatest value of the table's first partition key that has rows. */
  public String eval(String table) {
    MaxCompute service = MaxCompute.connect(settings);
    // As in the rest of the statement, a name is table or database.table.
    TableId id = TableId.parse(table.contains(".") ? table : database + "." + table, settings);
    if (table.indexOf('.') == table.lastIndexOf('.')) {
      id = service.namespaces().resolve(id.project()).table(id.name());
    }
    TableInfo info = service.tables().describe(id);
    Optional<String> newest =
        PartitionSelection.maxPt(service, info)
            .map(value -> KeyValues.padded(info.partitionColumns().get(0).type(), value));
    StatementLookups.noteMaxPt(id, newest.orElse(null));
    if (newest.isEmpty()) {
      throw new MaxComputeException("Cannot use max_pt() on " + id + ": no partition has rows");
    }
    return newest.get();
  }
}
