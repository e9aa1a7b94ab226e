package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import java.util.List;
import java.util.function.Predicate;

/** The table and partition that a session was opened on, with the columns that it had then. */
record Target(
    TableName name, Table table, Partition partition, List<Field> columns, int columnDrops) {
  /** The addressed table, if it is of a kind that Tunnel serves in this way. */
  static Table table(Catalog catalog, Call call, Predicate<Definition> allowed) {
    Table table = catalog.table(call.route().tableName());
    Definition definition = table.definition;
    if (definition.type != Definition.Type.MANAGED_TABLE || !allowed.test(definition)) {
      throw new ServiceError(
          405,
          "MethodNotAllowed",
          "The specified method is not allowed against this resource: "
              + table.name()
              + " is "
              + kind(definition));
    }
    return table;
  }

  static Target of(Catalog catalog, Call call, Predicate<Definition> allowed) {
    Table table = table(catalog, call, allowed);
    List<String> values = PartitionSpecs.leaf(table, call.param("partition"));
    if (call.isSet("create_partition")) {
      table.addPartitions(List.of(values), catalog.clock.now());
    }
    return new Target(
        table.name(),
        table,
        table.partition(values),
        table.definition.columns,
        table.definition.columnDrops);
  }

  /** Refuses a request that names the session but another table or partition. */
  void checkAddressedBy(Call call) {
    if (!name.equals(call.route().tableName())
        || !partition.values.equals(PartitionSpecs.leaf(table, call.param("partition")))) {
      throw new ServiceError(
          400, "InvalidResourceSpec", "The table or partition differs from the session's: " + name);
    }
  }

  /**
   * Refuses to go on if the table or partition has been dropped, renamed or made anew, or has lost
   * columns.
   */
  void checkExists(Catalog catalog) {
    if (catalog.table(name) != table
        || table.partition(partition.values) != partition
        || table.definition.columnDrops != columnDrops) {
      throw modified();
    }
  }

  ServiceError modified() {
    return new ServiceError(
        409,
        "TableModified",
        "The specified table has been modified since the session began: " + name);
  }

  JsonObject schema() {
    return TableJson.tunnelSchema(columns, table.definition.partitionColumns);
  }

  private static String kind(Definition definition) {
    if (definition.isView()) {
      return "a view";
    } else if (definition.type == Definition.Type.EXTERNAL_TABLE) {
      return "an external table";
    } else if (definition.isTransactional()) {
      return definition.isDelta() ? "a Delta table" : "a transactional table without a primary key";
    }
    return definition.clusterType.isEmpty() ? "a standard table" : "a clustered table";
  }
}
