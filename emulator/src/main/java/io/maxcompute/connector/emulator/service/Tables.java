package io.maxcompute.connector.emulator.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Project;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NavigableMap;
import org.w3c.dom.Element;

/** The metadata of tables and partitions. */
final class Tables {
  private static final int MAX_PAGE = 1000;

  /** Starts the marker of a page that will be empty. */
  private static final String EMPTY_PAGE = "~";

  private final Catalog catalog;

  Tables(Catalog catalog) {
    this.catalog = catalog;
  }

  Reply get(Call call) {

    Table table = catalog.table(call.route().tableName());
    return describe(table, call.has("extended"), new Xml("Table")).reply(200);
  }

  Reply list(Call call) {
    Xml xml = new Xml("Tables");
    if (call.has("query")) {
      for (Element wanted : Xml.find(Xml.parse(call.body()), "Table")) {
        Table table =
            tables(Xml.text(wanted, "Project"), Xml.text(wanted, "Schema"))
                .get(Xml.text(wanted, "Name").toLowerCase(Locale.ROOT));
        if (table != null && catalog.accounts.mayUse(call.user(), table.name().project())) {
          describe(table, false, xml.open("Table")).close();
        }
      }
      return xml.reply(200);
    }
    Iterator<Table> tables =
        tables(call.route().project(), call.route().schema())
            .tailMap(call.param("marker"), false)
            .values()
            .stream()
            .filter(
                table ->
                    table.name().table().startsWith(call.param("name").toLowerCase(Locale.ROOT)))
            .filter(
                table ->
                    !call.has("type") || table.definition.type.name().equals(call.param("type")))
            .iterator();
    String last = "";
    for (long left = pageSize(call); left > 0 && tables.hasNext(); left--) {
      Table table = tables.next();
      xml.open("Table");
      (call.has("extended") ? summarize(table, xml) : identify(table, xml)).close();
      last = table.name().table();
    }
    return xml.add("Marker", tables.hasNext() ? last : "").reply(200);
  }

  Reply listPartitions(Call call) {
    Table table = partitioned(call);
    Xml xml = new Xml("Partitions");
    String marker = call.param("marker");
    if (marker.startsWith(EMPTY_PAGE)) {
      return xml.add("Marker", marker.substring(EMPTY_PAGE.length())).reply(200);
    }
    NavigableMap<List<String>, Partition> matching =
        table.partitions(PartitionSpecs.prefix(table, call.param("partition")));
    matching = call.has("reverse") ? matching.descendingMap() : matching;
    if (!marker.matches("\\p{XDigit}*") || marker.length() % 2 != 0) {
      throw ServiceError.invalid("Invalid marker: " + marker);
    } else if (!marker.isEmpty()) {
      String spec = new String(HexFormat.of().parseHex(marker), UTF_8);
      matching = matching.tailMap(PartitionSpecs.leaf(table, spec), false);
    }
    Iterator<Partition> partitions = matching.values().iterator();
    String last = "";
    long left = Math.min(pageSize(call), catalog.behaviour.partitionPageSize());
    for (; left > 0 && partitions.hasNext(); left--) {
      Partition partition = partitions.next();
      last = PartitionSpecs.format(table, partition.values);
      xml.open("Partition");
      if (call.has("name")) {
        xml.add("Name", last.replace(',', '/'));
      } else {
        describe(table, partition, xml);
      }
      xml.close();
    }
    String pause = catalog.behaviour.emptyPartitionPages() ? EMPTY_PAGE : "";
    String next = pause + HexFormat.of().formatHex(last.getBytes(UTF_8));
    return xml.add("Marker", partitions.hasNext() ? next : "").reply(200);
  }

  Reply getPartition(Call call) {
    Table table = partitioned(call);
    Partition partition = table.partition(PartitionSpecs.leaf(table, call.param("partition")));
    JsonObject json = new JsonObject();
    json.addProperty("createTime", partition.created.getEpochSecond());
    json.addProperty("lastDDLTime", partition.created.getEpochSecond());
    json.addProperty("lastModifiedTime", partition.modified().getEpochSecond());
    Partition.Size size = partition.size(catalog.behaviour.statistics());
    json.addProperty("partitionSize", size.bytes());
    json.addProperty("partitionRecordNum", size.records());
    json.addProperty("IsExstore", false);
    json.addProperty("LifeCycle", table.definition.lifecycleDays);
    TableJson.addStorage(size, json);
    return new Xml("Partition").add("Schema", json).reply(200);
  }

  /** The vendor's JDBC driver lists a project without schemas under the project's own name. */
  private NavigableMap<String, Table> tables(String projectName, String schema) {
    Project project = catalog.project(projectName);
    boolean unnamed =
        schema.isEmpty() || (!project.hasSchemas && schema.equalsIgnoreCase(project.name));
    return project.tables(unnamed ? TableName.DEFAULT_SCHEMA : schema);
  }

  private Table partitioned(Call call) {
    Table table = catalog.table(call.route().tableName());
    if (!table.isPartitioned()) {
      throw new ServiceError(400, "InvalidParameter", table.name() + " is not a partitioned table");
    }
    return table;
  }

  private static long pageSize(Call call) {
    return Math.max(1, Math.min(MAX_PAGE, call.number("maxitems", MAX_PAGE)));
  }

  /** All that a plain listing says of a table. */
  private Xml identify(Table table, Xml xml) {
    TableName name = table.name();
    xml.add("Name", name.table()).add("Owner", table.owner);
    return catalog.project(name.project()).hasSchemas ? xml.add("SchemaName", name.schema()) : xml;
  }

  private Xml summarize(Table table, Xml xml) {
    return identify(table, xml)
        .add("TableId", table.id)
        .add("Project", table.name().project())
        .add("Type", table.definition.type)
        .add("Comment", table.definition.comment)
        .add("CreationTime", table.created)
        .add("LastModifiedTime", table.modified());
  }

  private Xml describe(Table table, boolean extended, Xml xml) {
    Partition.Size size = table.size(catalog.behaviour.statistics());
    JsonObject json = extended ? TableJson.extended(table, size) : TableJson.basic(table, size);
    return summarize(table, xml).add("Schema", json, "format", "Json");
  }

  private void describe(Table table, Partition partition, Xml xml) {
    Partition.Size size = partition.size(catalog.behaviour.statistics());
    for (int i = 0; i < partition.values.size(); i++) {
      String column = table.definition.partitionColumns.get(i).name();
      xml.open("Column", "Name", column, "Value", partition.values.get(i)).close();
    }
    xml.add("CreationTime", partition.created.getEpochSecond())
        .add("LastDDLTime", partition.created.getEpochSecond())
        .add("LastModifiedTime", partition.modified().getEpochSecond())
        .add("PartitionSize", size.bytes())
        .add("PartitionRecordCount", size.records());
  }
}
