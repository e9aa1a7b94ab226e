package io.maxcompute.connector.emulator.sql;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.data.BadValueException;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.data.Values;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Generator;
import io.maxcompute.connector.emulator.store.Table;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** INSERT INTO and INSERT OVERWRITE. Nothing changes until every row has been checked. */
final class Insert {
  private static final int MAX_PARTITIONS = 10_000;

  private final Session session;
  private final Tokens in;
  private final List<String> fixed = new ArrayList<>();
  private final Map<List<String>, List<Batch>> batches = new LinkedHashMap<>();
  private final Map<List<String>, BatchBuilder> builders = new HashMap<>();

  Insert(Session session, Tokens in) {
    this.session = session;
    this.in = in;
  }

  void run() {
    boolean overwrite = in.accept("overwrite");
    in.accept("into");
    in.accept("table");
    Table table = session.table(in.dottedName());
    Definition definition = table.definition;
    if (definition.isView()) {
      throw SqlErrors.semantic("cannot insert into the view " + table.name());
    } else if (!overwrite && !definition.clusterType.isEmpty() && !session.trusted()) {
      throw SqlErrors.semantic(
          "INSERT INTO is not supported on the clustered table %s; use INSERT OVERWRITE"
              .formatted(table.name()));
    }
    Generator auto = definition.autoPartition();
    List<Field> dynamic =
        auto == null ? partitionClause(definition) : noPartitionClause(definition, auto);
    List<Field> target = Stream.concat(definition.columns.stream(), dynamic.stream()).toList();
    boolean hasColumnList = in.peek().is("(") && !in.peek(1).is("select") && !in.peek(1).is("(");
    List<String> names = hasColumnList ? in.names() : target.stream().map(Field::name).toList();
    names.forEach(name -> Queries.position(target, name));
    Relation source = Queries.run(session, in.rest());
    if (source.fields().size() != names.size()) {
      throw SqlErrors.semantic(
          "wrong columns count %s in data source, requires %s columns (includes dynamic partitions)"
              .formatted(source.fields().size(), names.size()));
    }
    if (dynamic.isEmpty() && auto == null) {
      batches.put(fixed, new ArrayList<>());
    }
    for (Batch stored : source.rows().read()) {
      Batch batch = arrange(stored, names, target);
      session.catalog().valueRules().check(definition.columns, batch);
      if (auto == null) {
        distribute(batch, definition.columns, dynamic);
      } else {
        distribute(
            withDerivedKey(batch, definition, auto),
            definition.columns,
            definition.partitionColumns);
      }
    }
    builders.values().forEach(BatchBuilder::flush);
    Instant now = session.now();
    table.addPartitions(batches.keySet(), now);
    batches.forEach(
        (spec, rows) -> table.write(table.partition(spec), Rows.of(rows), overwrite, now));
  }

  /** Notes the fixed values, and returns the columns whose values come from the query. */
  private List<Field> partitionClause(Definition definition) {
    List<Field> columns = definition.partitionColumns;
    List<String> named = new ArrayList<>();
    if (in.accept("partition")) {
      in.eachInParentheses(
          () -> {
            named.add(in.name());
            if (in.accept("=")) {
              fixed.add(in.constant());
              session.checkPartitionValue(
                  columns.get(Queries.position(columns, named.get(named.size() - 1))),
                  fixed.get(fixed.size() - 1));
              if (fixed.size() < named.size()) {
                throw SqlErrors.semantic("a static partition cannot follow a dynamic one");
              }
            }
          });
    }
    List<String> expected = columns.stream().map(Field::name).toList();
    if (!named.equals(expected)) {
      throw SqlErrors.semantic("PARTITION names " + named + ", but the table has " + expected);
    } else if (fixed.size() < columns.size() && !definition.clusterType.isEmpty()) {
      throw SqlErrors.semantic("a clustered table does not support dynamic partitions");
    }
    return columns.subList(fixed.size(), columns.size());
  }

  /** The query gives no key of an auto-partitioned table. */
  private List<Field> noPartitionClause(Definition definition, Generator auto) {
    if (in.peek().is("partition")) {
      throw ServiceError.unsupported(
          "a PARTITION clause in an INSERT into an auto-partitioned table");
    } else if (!auto.isTruncTime()) {
      throw ServiceError.unsupported("the expression " + auto);
    } else if (Boolean.parseBoolean(definition.properties.get("ingestion_time_partition"))) {
      throw ServiceError.unsupported("partitions by the time of ingestion");
    } else if (!definition.clusterType.isEmpty()) {
      throw SqlErrors.semantic("a clustered table does not support dynamic partitions");
    }
    return List.of();
  }

  private static Batch withDerivedKey(Batch batch, Definition definition, Generator auto) {
    Column times = batch.columns().get(Field.indexOf(definition.columns, auto.column()));
    Column keys = Column.ofNulls(definition.partitionColumns.get(0).type(), batch.from());
    for (int row = batch.from(); row < batch.to(); row++) {
      Values.add(keys, auto.truncate(Values.get(times, row)));
    }
    return new Batch(
        Stream.concat(batch.columns().stream(), Stream.of(keys)).toList(),
        batch.from(),
        batch.to());
  }

  private static Batch arrange(Batch source, List<String> names, List<Field> target) {
    List<Column> columns = new ArrayList<>();
    for (Field field : target) {
      int position = names.indexOf(field.name());
      try {
        columns.add(
            position < 0
                ? Column.ofNulls(field.type(), source.to())
                : Casts.cast(source, position, field.type()));
      } catch (BadValueException e) {
        throw e.in(field);
      }
    }
    return new Batch(columns, source.from(), source.to());
  }

  private void distribute(Batch batch, List<Field> columns, List<Field> dynamic) {
    if (dynamic.isEmpty()) {
      requireNonNull(batches.get(fixed)).add(batch);
      return;
    }
    for (int row = batch.from(); row < batch.to(); row++) {
      List<String> spec = new ArrayList<>(fixed);
      for (int i = 0; i < dynamic.size(); i++) {
        Object value = Values.get(batch.columns().get(columns.size() + i), row);
        if (value == null || value instanceof byte[]) {
          throw ServiceError.badPartition(
              "invalid dynamic partition value: "
                  + dynamic.get(i).name()
                  + (value == null ? "=NULL" : " is not text"));
        }
        spec.add(value.toString());
      }
      BatchBuilder builder = builders.computeIfAbsent(spec, key -> newBuilder(key, columns));
      for (int i = 0; i < columns.size(); i++) {
        builder.column(i).addFrom(batch.columns().get(i), row);
      }
      builder.endRow();
    }
  }

  private BatchBuilder newBuilder(List<String> spec, List<Field> columns) {
    if (batches.size() == MAX_PARTITIONS) {
      throw ServiceError.badPartition(
          "a single instance cannot output data to more than 10000 partitions");
    }
    List<Batch> rows = new ArrayList<>();
    batches.put(spec, rows);
    return new BatchBuilder(columns, rows::add);
  }
}
