package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.stream.BlockGrant;
import io.maxcompute.connector.common.write.stream.MicroBatchSessions;
import java.util.UUID;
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

/** Lets the tasks of one micro-batch ask the driver for blocks, over Spark's own RPC. */
final class BlockEndpoint implements RpcEndpoint {
  private static final int VERSION = 1;
  private static final byte[] NOT_YET = {};

  private final RpcEnv rpc = SparkEnv.get().rpcEnv();
  private final String name = "maxcompute-blocks-" + UUID.randomUUID();
  private final MicroBatchSessions sessions;
  private @Nullable RpcEndpointRef running;

  BlockEndpoint(MicroBatchSessions sessions) {
    this.sessions = sessions;
  }

  /** Returns the name under which tasks find it. */
  String open() {
    running = rpc.setupEndpoint(name, this);
    return name;
  }

  void close() {
    if (running != null) {
      rpc.stop(running);
      running = null;
    }
  }

  /**
   * For a task. It polls, so that neither side blocks while a session opens, and a killed task
   * ends.
   */
  static BlockGrant ask(SparkEnv spark, String name, MaxCompute service, PartitionSpec partition) {
    RpcEndpointRef driver = RpcUtils.makeDriverRef(name, spark.conf(), spark.rpcEnv());
    // Messages are bytes and text, because Spark's RPC threads may not see the job's jars.
    byte[] request = StoredForm.toBytes(VERSION, partition, PartitionSpec::write);
    for (Backoff backoff = service.backoff();
        ;
        backoff.poll("wait for the micro-batch's session")) {
      Object reply = driver.askSync(request, ClassTag$.MODULE$.Object());
      if (reply instanceof String failure) {
        throw new MaxComputeException(failure);
      } else if (reply instanceof byte[] grant && grant.length > 0) {
        return BlockGrant.fromBytes(grant);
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
      return sessions
          .tryGrant(StoredForm.fromBytes("a partition", VERSION, request, PartitionSpec::read))
          .map(BlockGrant::toBytes)
          .orElse(NOT_YET);
    } catch (MaxComputeException e) {
      return String.valueOf(e.getMessage());
    }
  }
}
