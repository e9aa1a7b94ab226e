package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.stream.BlockGrant;
import io.maxcompute.connector.common.write.stream.MicroBatchSessions;
import io.maxcompute.connector.spark.runtime.DriverEndpoint;
import org.apache.spark.SparkEnv;

/** How the tasks of a micro-batch ask the driver for blocks. */
final class BlockRequests {
  private static final int VERSION = 1;

  private BlockRequests() {}

  static DriverEndpoint endpoint(MicroBatchSessions sessions) {
    return new DriverEndpoint(
        request ->
            sessions
                .tryGrant(
                    StoredForm.fromBytes("a partition", VERSION, request, PartitionSpec::read))
                .map(BlockGrant::toBytes));
  }

  static BlockGrant ask(
      SparkEnv spark, String endpoint, MaxCompute service, PartitionSpec partition) {
    return BlockGrant.fromBytes(
        DriverEndpoint.ask(
            spark,
            endpoint,
            service,
            StoredForm.toBytes(VERSION, partition, PartitionSpec::write)));
  }
}
