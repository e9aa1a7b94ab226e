package io.maxcompute.connector.flink.sink;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.flink.FlinkTest;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.executiongraph.ExecutionGraphID;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.operators.coordination.OperatorCoordinator;
import org.apache.flink.runtime.operators.coordination.OperatorEvent;
import org.apache.flink.runtime.scheduler.strategy.ExecutionVertexID;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The orders of events that a real job gives too rarely. */
class UploadCoordinatorTest extends FlinkTest {
  private final BlockingQueue<OperatorEvent> sent = new LinkedBlockingQueue<>();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aResultFromBeforeARestartDoesNotCompleteTheSet(boolean wholeJob)
      throws InterruptedException {
    Settings settings = Settings.of(emulator.options());
    WriteSpec spec =
        WriteSpec.of(
            settings,
            MaxCompute.connect(settings).tables().describe(TableId.parse("t", settings)),
            PartitionSpec.NONE,
            WriteMode.APPEND);
    UploadCoordinator coordinator =
        new UploadCoordinator(
            SinkSpec.of(settings, spec, T, T.getFieldNames(), ZoneOffset.UTC),
            fake(
                OperatorCoordinator.Context.class,
                (proxy, method, arguments) ->
                    method.getName().equals("currentParallelism")
                        ? (Object) 2
                        : getClass().getClassLoader()));

    start(coordinator, 0, 0);
    finish(coordinator, 0, 0);
    if (wholeJob) {
      coordinator.resetToCheckpoint(-1, null);
    } else {
      coordinator.subtaskReset(0, -1);
    }
    start(coordinator, 1, 1);
    finish(coordinator, 1, 1);
    assertThat(start(coordinator, 0, 1).settled()).isNull();

    TaskResult result = finish(coordinator, 0, 1);
    coordinator.subtaskReset(0, -1);
    assertThat(start(coordinator, 0, 2).settled()).isSameAs(result);
    coordinator.close();
  }

  private UploadEvents.Begun start(UploadCoordinator coordinator, int task, int attempt)
      throws InterruptedException {
    ExecutionAttemptID id =
        new ExecutionAttemptID(
            new ExecutionGraphID(), new ExecutionVertexID(new JobVertexID(), task), attempt);
    coordinator.executionAttemptReady(
        task,
        attempt,
        fake(
            OperatorCoordinator.SubtaskGateway.class,
            (proxy, method, arguments) ->
                method.getName().equals("getExecution")
                    ? id
                    : CompletableFuture.completedFuture(sent.add((OperatorEvent) arguments[0]))));
    return (UploadEvents.Begun) sent.take();
  }

  private TaskResult finish(UploadCoordinator coordinator, int task, int attempt)
      throws InterruptedException {
    TaskResult result = TaskResult.ofUploads(task, List.of(), List.of());
    coordinator.handleEventFromOperator(task, attempt, new UploadEvents.Uploaded(result));
    assertThat(sent.take()).isInstanceOf(UploadEvents.Recorded.class);
    return result;
  }

  private static <I> I fake(Class<I> type, InvocationHandler answers) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
  }
}
