package io.maxcompute.connector.emulator.service;

import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.http.Reply;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.sql.Relation;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Partition;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.wire.ArrowStream;
import java.util.Collection;
import java.util.Collections;
import java.util.List;

/** A table's first rows, with their partition columns: CSV from the API, Arrow from Tunnel. */
final class Previews {
  private Previews() {}

  static Reply of(Catalog catalog, Call call) {
    boolean isApi = call.route().isApi();
    Table table = Target.table(catalog, call, definition -> true);
    long limit = call.number(isApi ? "linenum" : "limit", -1);
    if (isApi && limit <= 0) {
      throw ServiceError.invalid("linenum must be greater than zero");
    }
    Relation all = Relation.of(table, partitions(table, call.param("partition")));
    Rows first =
        all.rows()
            .limit(
                limit < 0
                    ? Instances.MAX_LIMITED_ROWS
                    : Math.min(limit, Instances.MAX_LIMITED_ROWS));
    List<Integer> positions =
        Sessions.positions(call.param(isApi ? "cols" : "columns"), all.fields());
    if (!isApi) {
      Collections.sort(positions);
    }
    List<Field> fields = positions.stream().map(all.fields()::get).toList();
    Rows rows = first.map(batch -> batch.select(all.fields(), positions));
    if (isApi) {
      return Reply.stream(out -> out.write(ResultText.csv(new Relation(fields, rows))))
          .with("Content-Type", "text/csv; charset=utf-8");
    }
    for (Field field : fields) {
      if (field.type().contains(type -> type.isWideDecimal() && type.size() > 0)) {
        throw ServiceError.unsupported(field.type() + " in a preview: " + field.name());
      }
    }
    return Reply.stream(out -> ArrowStream.write(fields, rows, out));
  }

  private static Collection<Partition> partitions(Table table, String spec) {
    List<String> prefix = PartitionSpecs.prefix(table, spec);
    boolean isLeaf = prefix.size() == table.definition.partitionColumns.size();
    return isLeaf ? List.of(table.partition(prefix)) : table.partitions(prefix).values();
  }
}
