package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Behaviour;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.Table;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Set;

/** DESC: a table or a partition, in the boxes that the vendor's documentation shows. */
final class Description {
  private static final int WIDTH = 82;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Set<String> OTHER_OBJECTS =
      Set.of(
          "schema",
          "database",
          "project",
          "function",
          "resource",
          "role",
          "tenant",
          "package",
          "instance",
          "changelogs",
          "formatted",
          "pretty");

  private final StringBuilder text = new StringBuilder();

  private Description() {
    rule();
  }

  static String of(Session session, Tokens in) {
    if (in.peek(1).isName()
        && !in.peek(1).is("partition")
        && OTHER_OBJECTS.stream().anyMatch(in.peek()::is)) {
      throw in.unexpected();
    } else if ("json".equalsIgnoreCase(session.settings().get("odps.sql.select.output.format"))) {
      throw ServiceError.unsupported("DESC as JSON");
    }
    boolean extended = in.accept("extended");
    Table table = session.table(in.dottedName());
    Behaviour.Statistics statistics = session.catalog().behaviour.statistics();
    Description out = new Description();
    if (in.atEnd()) {
      out.table(table, table.size(statistics));
      if (extended) {
        out.extended(table);
      }
    } else {
      Partition partition = table.partition(new Ddl(session, in).partitions(table).get(0));
      out.field("PartitionSize", partition.size(statistics).bytes());
      out.rule();
      out.times(partition.created, partition.modified());
      out.rule();
    }
    return out.text.toString();
  }

  private void table(Table table, Partition.Size size) {
    Definition definition = table.definition;
    field("Owner", table.owner);
    field("Project", table.name().project());
    field("TableComment", definition.comment);
    rule();
    times(table.created, table.modified());
    if (definition.lifecycleDays > 0) {
      field("Lifecycle", definition.lifecycleDays);
    }
    rule();
    line(
        switch (definition.type) {
          case MANAGED_TABLE -> "InternalTable: YES      | Size: " + size.bytes();
          case EXTERNAL_TABLE -> "ExternalTable: YES";
          case VIRTUAL_VIEW -> "VirtualView  : YES  | ViewText: " + definition.viewText;
          case MATERIALIZED_VIEW -> "MaterializedView: YES  | ViewText: " + definition.viewText;
        });
    rule();
    heading("Native Columns:");
    line(column("Field", "Type", "Label", "Comment"));
    rule();
    definition.columns.forEach(c -> line(column(c.name(), c.type(), "", c.comment())));
    rule();
    if (table.isPartitioned()) {
      heading("Partition Columns:");
      definition.partitionColumns.forEach(
          c -> line("%-15s | %-10s | %s".formatted(c.name(), c.type(), c.comment())));
      rule();
    }
  }

  private void extended(Table table) {
    Definition definition = table.definition;
    heading("Extended Info:");
    field("TableID", table.id);
    field("Transactional", definition.isTransactional());
    if (definition.isDelta()) {
      field("Primarykey", definition.primaryKey);
    } else if (!definition.clusterType.isEmpty()) {
      field("ClusterType", definition.clusterType);
      field("ClusterColumns", definition.clusterColumns);
    }
    if (definition.buckets > 0) {
      field("BucketNum", definition.buckets);
    }
    rule();
  }

  private void times(Instant created, Instant modified) {
    field("CreateTime", TIME.format(created));
    field("LastDDLTime", TIME.format(created));
    field("LastModifiedTime", TIME.format(modified));
  }

  private static String column(String name, Object type, String label, String comment) {
    return "%-15s | %-10s | %-5s | %s".formatted(name, type, label, comment);
  }

  private void heading(String title) {
    line(title);
    rule();
  }

  private void field(String name, Object value) {
    line("%-25s %s".formatted(name + ":", value));
  }

  private void line(String content) {
    text.append("| ")
        .append(content)
        .append(" ".repeat(Math.max(0, WIDTH - content.length())))
        .append(" |\n");
  }

  private void rule() {
    text.append('+').append("-".repeat(WIDTH + 2)).append("+\n");
  }
}
