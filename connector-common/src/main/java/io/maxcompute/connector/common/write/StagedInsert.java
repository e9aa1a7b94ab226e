package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.ArrayList;
import java.util.List;

/** The one statement that publishes a staged write. */
final class StagedInsert {
  private StagedInsert() {}

  /** Its job is named after the staging table, so any later attempt can look it up. */
  static Statement of(WriteSpec spec, TableId staging) {
    TableInfo table = spec.table();
    // SQL wants the fixed keys first. A fixed key after a dynamic one is selected as a constant.
    PartitionSpec leading = table.leadingKeys(spec.fixed());
    List<String> keys = new ArrayList<>(leading.isEmpty() ? List.of() : List.of(leading.toSql()));
    List<String> selected = new ArrayList<>(List.of(Sql.names(table.columns())));
    for (Column key :
        table.partitionColumns().subList(leading.size(), table.partitionColumns().size())) {
      String name = Sql.name(key.name());
      String fixed = spec.fixed().get(key.name());
      keys.add(name);
      if (fixed != null) {
        selected.add(Sql.partitionValue(key, fixed) + " AS " + name);
      } else if (key.type().equals(McType.STRING)) {
        selected.add(name);
      } else {
        selected.add("CAST(" + name + " AS " + key.type().toSql() + ") AS " + name);
      }
    }
    String sql =
        "INSERT "
            + (spec.overwrites() ? "OVERWRITE" : "INTO")
            + " TABLE "
            + table.id().toSql()
            + (keys.isEmpty() ? "" : " PARTITION (" + String.join(", ", keys) + ")")
            + " SELECT "
            + String.join(", ", selected)
            + " FROM "
            + staging.toSql();
    return new Statement("publish the rows of " + staging + " into " + table.id(), sql)
        .on(table.id())
        .using(table.columns())
        .named(staging.name());
  }
}
