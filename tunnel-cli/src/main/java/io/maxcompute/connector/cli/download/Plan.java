package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/** Which rows go where. It is stored, since row numbers mean something only in their session. */
record Plan(Projection projection, List<Task> tasks) {
  private static final int VERSION = 1;

  /**
   * Rows that one thread writes in order.
   *
   * @param name a download's file, or the start of the names of an unload's files
   */
  record Task(String name, List<ReadSplit> splits) {
    long rows() {
      return ReadSplit.countRows(splits);
    }
  }

  long rows() {
    return tasks.stream().mapToLong(Task::rows).sum();
  }

  /** A checkpoint stores only a row count, so every split must return its rows in a fixed order. */
  boolean canBeResumed() {
    return tasks.stream().flatMap(task -> task.splits().stream()).allMatch(ReadSplit::keepsOrder);
  }

  /**
   * Rows {@code from} to just before {@code to}, counted over all the splits. One without a fixed
   * order goes whole to the range with its first row.
   */
  static List<ReadSplit> range(List<ReadSplit> splits, long from, long to) {
    List<ReadSplit> range = new ArrayList<>();
    long passed = 0;
    for (ReadSplit split : splits) {
      long rows = ReadSplit.countRows(List.of(split));
      long start = Math.max(0, from - passed);
      long end = Math.min(rows, to - passed);
      if (start < end && !split.keepsOrder()) {
        if (start == 0) {
          range.add(split);
        }
      } else if (start < end) {
        range.add(split.after(start).first(end - start));
      }
      passed += rows;
    }
    return range;
  }

  /** Tasks of equally many rows, give or take one, as far as the splits can be cut. */
  static List<Task> even(List<ReadSplit> splits, int count, IntFunction<String> names) {
    long rows = new Task("", splits).rows();
    List<Task> tasks = new ArrayList<>();
    long from = 0;
    for (int i = 0; i < count; i++) {
      long to = from + rows / count + (i < rows % count ? 1 : 0);
      tasks.add(new Task(names.apply(i), range(splits, from, to)));
      from = to;
    }
    return tasks;
  }

  byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (plan, out) -> {
          StoredForm.writeList(projection.output(), out, Plan::write);
          StoredForm.writeList(projection.download(), out, Plan::write);
          StoredForm.writeList(tasks, out, Plan::write);
        });
  }

  static Plan fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "a download's plan",
        VERSION,
        bytes,
        in ->
            new Plan(
                new Projection(
                    StoredForm.readList(in, Plan::readColumn),
                    StoredForm.readList(in, Plan::readColumn)),
                StoredForm.readList(
                    in,
                    task -> new Task(task.readUTF(), StoredForm.readList(task, Plan::readSplit)))));
  }

  private static void write(Column column, DataOutput out) throws IOException {
    out.writeUTF(column.name());
    out.writeUTF(column.type().toSql());
  }

  private static void write(Task task, DataOutput out) throws IOException {
    out.writeUTF(task.name());
    StoredForm.writeList(
        task.splits(),
        out,
        (split, into) -> {
          byte[] bytes = split.toBytes();
          into.writeShort(bytes.length);
          into.write(bytes);
        });
  }

  private static Column readColumn(DataInput in) throws IOException {
    return new Column(in.readUTF(), McType.parse(in.readUTF()));
  }

  private static ReadSplit readSplit(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readUnsignedShort()];
    in.readFully(bytes);
    return ReadSplit.fromBytes(bytes);
  }
}
