package io.maxcompute.connector.common;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.read.OpeningSplits;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/** Reads and writes the way an engine does, with plain Java values. */
public final class Jobs {
  public static final Path SPOOL = Path.of("target", "spool");

  private Jobs() {}

  /** Rows {@code (id, "v" + id)}. */
  public static List<List<Object>> ids(long first, long last) {
    return LongStream.rangeClosed(first, last)
        .mapToObj(id -> List.<Object>of(id, "v" + id))
        .toList();
  }

  public static Relation relation(MaxCompute service, String table) {
    return new Relation.Table(service.tables().describe(TableId.parse(table, service.settings())));
  }

  public static List<ReadSplit> plan(MaxCompute service, Relation relation, Projection projection) {
    return new ScanPlanner(service, relation, projection)
        .plan(relation.partitions(service, PartitionSpec.NONE), ScanPlanner.NO_LIMIT, 1);
  }

  public static List<List<Object>> read(MaxCompute service, String table) {
    return read(service, relation(service, table));
  }

  public static List<List<Object>> read(MaxCompute service, Relation relation) {
    Projection all = Projection.all(relation);
    return read(service, all, plan(service, relation, all));
  }

  public static List<List<Object>> read(
      MaxCompute service, Projection planned, List<ReadSplit> splits) {
    List<List<Object>> rows = new ArrayList<>();
    try (OpeningSplits opened = new OpeningSplits(service, planned, splits)) {
      Projection projection = splits.isEmpty() ? planned : planned.over(splits.get(0));
      Batch batch = new Batch(projection.download());
      try (ScanReader reader = new ScanReader(service, projection.download())) {
        while (opened.hasNext()) {
          ReadSplit split = opened.next();
          for (reader.open(split); reader.next(batch); ) {
            for (int i = 0; i < batch.rowCount(); i++) {
              rows.add(output(projection, split, batch, i));
            }
          }
        }
      }
    }
    return rows;
  }

  public static WriteSpec spec(MaxCompute service, String table, WriteMode mode) {
    TableInfo info = service.tables().describe(TableId.parse(table, service.settings()));
    return WriteSpec.of(service.settings(), info, PartitionSpec.NONE, mode);
  }

  /** Each row has the data columns, then the values of the dynamic partition keys. */
  public static void put(RowSink sink, WriteSpec spec, List<? extends List<?>> rows) {
    int dataColumns = spec.table().columns().size();
    for (List<?> values : rows) {
      List<String> keys =
          values.stream().skip(dataColumns).map(key -> Objects.toString(key, null)).toList();
      BatchBuilder builder = sink.beginRow(keys);
      for (int i = 0; i < dataColumns; i++) {
        builder.column(i).writeObject(values.get(i));
      }
      sink.endRow();
    }
  }

  public static TaskResult attempt(
      MaxCompute service,
      WriteSpec spec,
      WriteHandle handle,
      int task,
      int attempt,
      List<? extends List<?>> rows) {
    try (TaskWriter writer = new BatchWrite(service, spec).openTask(handle, task, attempt, SPOOL)) {
      put(writer, spec, rows);
      return writer.finish();
    }
  }

  /** A whole job, with one task for each list of rows. */
  public static void write(
      MaxCompute service,
      String table,
      WriteMode mode,
      List<? extends List<? extends List<?>>> tasks) {
    WriteSpec spec = spec(service, table, mode);
    BatchWrite write = new BatchWrite(service, spec);
    WriteHandle handle = write.begin(tasks.size());
    try {
      List<TaskResult> results = new ArrayList<>();
      for (int task = 0; task < tasks.size(); task++) {
        results.add(attempt(service, spec, handle, task, 0, tasks.get(task)));
      }
      write.commit(handle, results);
    } catch (RuntimeException e) {
      write.abort(handle, List.of());
      throw e;
    }
  }

  /** A whole job that upserts these rows from one task. */
  public static void upsert(MaxCompute service, String table, List<? extends List<?>> rows) {
    write(service, table, WriteMode.APPEND, List.of(rows));
  }

  private static List<Object> output(
      Projection projection, ReadSplit split, Batch batch, int index) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < projection.output().size(); i++) {
      int column = projection.batchIndex(i);
      values.add(
          column < 0
              ? split.partition().value(projection.output().get(i).name())
              : batch.column(column).get(index));
    }
    return values;
  }
}
