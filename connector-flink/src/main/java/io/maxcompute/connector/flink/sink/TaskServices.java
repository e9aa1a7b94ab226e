package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.write.upsert.UpsertLedger;
import io.maxcompute.connector.flink.Restarts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.api.connector.sink2.InitContext;
import org.apache.flink.streaming.api.operators.StreamingRuntimeContext;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.function.SerializableFunction;
import org.apache.flink.util.function.SerializableSupplier;

/** What a sink needs of its task, and Flink's sink API does not offer. */
final class TaskServices {
  private final StreamingRuntimeContext task;

  TaskServices(StreamingRuntimeContext task) {
    this.task = task;
  }

  /** The context of a writer or a committer has the task's, but no public way to it. */
  static TaskServices of(InitContext context) {
    try {
      Method runtimeContext =
          context.getClass().getSuperclass().getDeclaredMethod("getRuntimeContext");
      runtimeContext.setAccessible(true);
      return new TaskServices((StreamingRuntimeContext) runtimeContext.invoke(context));
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw Restarts.end(
          new MaxComputeException(
              "Cannot write on this release of Flink, which hides a sink's task from it. Use one that docs/flink.md lists.",
              e));
    }
  }

  /** The one of Flink's temporary folders, {@code io.tmp.dirs}, that the task spools to. */
  Path spoolDirectory() {
    String[] folders = task.getTaskManagerRuntimeInfo().getTmpDirectories();
    return Path.of(folders[task.getTaskInfo().getIndexOfThisSubtask() % folders.length]);
  }

  /** The same in all subtasks of the operator. */
  String operatorId() {
    return task.getOperatorUniqueID();
  }

  UpsertLedger.Access upsertLedger() {
    return new UpsertLedger.Access() {
      @Override
      public <R> R call(UpsertLedger.Call<R> call) {
        return onJobManager("upsert sessions", UpsertLedger::new, call::on);
      }
    };
  }

  /** Counts this operator's sink among those that spend the table's blocks. */
  void spendsBlocksOf(TableId table) {
    String sink = operatorId();
    this.<Set<String>, Boolean>onJobManager(
        "streams into " + table, HashSet::new, sinks -> sinks.add(sink));
  }

  /** The number of such sinks in the job. It is complete by the first checkpoint. */
  int streamsInto(TableId table) {
    return Math.max(
        1,
        this.<Set<String>, Integer>onJobManager("streams into " + table, HashSet::new, Set::size));
  }

  /**
   * Works on a value that the JobManager keeps for the job, through every restart of its tasks. A
   * sink's writer can have no coordinator, and an operator for one would change the job's ids.
   */
  private <S, R> R onJobManager(
      String name, SerializableSupplier<S> first, SerializableFunction<S, R> work) {
    try {
      byte[] result =
          task.getGlobalAggregateManager()
              .updateGlobalAggregate("maxcompute " + name, name, new Step<>(first, work));
      return InstantiationUtil.deserializeObject(result, TaskServices.class.getClassLoader());
    } catch (IOException | ClassNotFoundException e) {
      throw new MaxComputeException(
          "Cannot ask the JobManager for the job's " + name + ": " + e, e);
    }
  }

  /** Flink's RPC may not see the connector's classes, so the result travels as bytes. */
  private static final class Step<S> implements AggregateFunction<String, S, byte[]> {
    private static final long serialVersionUID = 1L;

    private final SerializableSupplier<S> first;
    private final SerializableFunction<S, ?> work;

    Step(SerializableSupplier<S> first, SerializableFunction<S, ?> work) {
      this.first = first;
      this.work = work;
    }

    @Override
    public S createAccumulator() {
      return first.get();
    }

    @Override
    public S add(String unused, S state) {
      return state;
    }

    @Override
    public byte[] getResult(S state) {
      try {
        return InstantiationUtil.serializeObject(work.apply(state));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public S merge(S one, S other) {
      throw new UnsupportedOperationException("Flink never merges a job's global aggregates");
    }
  }
}
