package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.service.MaxCompute;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.apache.spark.SparkEnv;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpoint;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.util.RpcUtils;
import org.jspecify.annotations.Nullable;
import scala.PartialFunction;
import scala.reflect.ClassTag$;
import scala.runtime.AbstractPartialFunction;
import scala.runtime.BoxedUnit;

/**
 * Lets tasks ask the driver, over Spark's own RPC, for such things as the session that they share.
 */
public final class DriverEndpoint implements RpcEndpoint {
  private static final Boolean NOT_YET = false;

  private final RpcEnv rpc = SparkEnv.get().rpcEnv();
  private final String name = "maxcompute-" + UUID.randomUUID();
  private final Function<byte[], Optional<byte[]>> answers;
  private @Nullable RpcEndpointRef running;

  /** {@code answers} must not block. It gives nothing until the answer is ready. */
  public DriverEndpoint(Function<byte[], Optional<byte[]>> answers) {
    this.answers = answers;
  }

  /** Returns the name under which tasks find it. */
  public String open() {
    running = rpc.setupEndpoint(name, this);
    return name;
  }

  public void close() {
    if (running != null) {
      rpc.stop(running);
      running = null;
    }
  }

  /**
   * For a task. It polls, so that neither side blocks while a session opens, and a killed task
   * ends.
   */
  public static byte[] ask(SparkEnv spark, String name, MaxCompute service, byte[] request) {
    Backoff backoff = service.backoff();
    return ask(spark, name, request, () -> backoff.poll("wait for the write's session"));
  }

  static byte[] ask(SparkEnv spark, String name, byte[] request, Runnable pause) {
    RpcEndpointRef driver = RpcUtils.makeDriverRef(name, spark.conf(), spark.rpcEnv());
    // Messages are bytes and text, because Spark's RPC threads may not see the job's jars.

    for (; ; pause.run()) {
      Object reply = driver.askSync(request, ClassTag$.MODULE$.Object());
      if (reply instanceof String failure) {
        throw new MaxComputeException(failure);
      } else if (reply instanceof byte[] answer) {
        return answer;
      }
    }
  }

  @Override
  public RpcEnv rpcEnv() {
    return rpc;
  }

  @Override
  public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
    return new AbstractPartialFunction<>() {
      @Override
      public boolean isDefinedAt(Object message) {
        return message instanceof byte[];
      }

      @Override
      public BoxedUnit apply(Object message) {
        call.reply(answer((byte[]) message));
        return BoxedUnit.UNIT;
      }
    };
  }

  private Object answer(byte[] request) {
    try {
      return answers.apply(request).map(Object.class::cast).orElse(NOT_YET);
    } catch (MaxComputeException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
