package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.stream.MicroBatchWriter;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.streaming.StreamingDataWriterFactory;

/**
 * Makes the writers of an appending stream's tasks.
 *
 * @param endpoint the name of the driver's {@link DriverEndpoint}
 */
record MicroBatchWriters(WriteJob job, WriteMetrics metrics, String endpoint, long inlineBytes)
    implements StreamingDataWriterFactory {
  @Override
  public DataWriter<InternalRow> createWriter(int task, long taskId, long batchId) {
    MaxCompute service = Tasks.connect(job.settings());
    if (StreamWriter.isAtLeastOnce(job.settings())) {
      StreamWriter writer =
          StreamWriter.open(service, job.spec(), Tasks.spoolDirectory(), Duration.ZERO, 1);
      return writer(service, writer, writer::flush, writer::close);
    }
    MicroBatchWriter writer = new MicroBatchWriter(service, job.spec(), Tasks.spoolDirectory());
    SparkEnv spark = SparkEnv.get();
    return writer(
        service,
        writer,
        () ->
            writer.finish(
                inlineBytes, partition -> BlockRequests.ask(spark, endpoint, service, partition)),
        writer::close);
  }

  private DataWriter<InternalRow> writer(
      MaxCompute service, RowSink sink, Supplier<StreamWriter.Output> finish, Runnable release) {
    return new RowSinkWriter(job, sink, service, metrics) {
      @Override
      TaskMessage upload() {
        return MicroBatchMessage.of(finish.get());
      }

      @Override
      public void close() {
        release.run();
      }
    };
  }
}
