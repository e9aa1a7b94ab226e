package io.maxcompute.connector.spark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamReader;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Streams whose input is the partitions of table p. */
abstract class StreamFixture extends SparkFixture {
  @TempDir Path checkpoint;

  @BeforeEach
  void useThePlainCheckpointManager() {
    // Without Hadoop's native library, the default one starts processes for every file.
    String home = "org.apache.spark.sql.execution.streaming.";
    boolean moved =
        getClass()
                .getClassLoader()
                .getResource(
                    (home + "checkpointing.CheckpointFileManager").replace('.', '/') + ".class")
            != null;
    spark
        .conf()
        .set(
            "spark.sql.streaming.checkpointFileManagerClass",
            home + (moved ? "checkpointing." : "") + "FileSystemBasedCheckpointFileManager");
  }

  DataStreamReader source() {
    return spark
        .readStream()
        .format("maxcompute")
        .options(emulator.options())
        .option("scan.discovery-interval", "10ms");
  }

  DataStreamWriter<Row> sink(Dataset<Row> data, String table) {
    return data.writeStream()
        .format("maxcompute")
        .options(emulator.options())
        .option("table", table)
        .option("checkpointLocation", checkpoint.toString());
  }

  static void addFinishedPartition(String ds, long first, long last) {
    insert("p", "ds=" + ds, first, last);
    emulator.addPartitions("p", List.of("ds=" + ds + ".done"));
  }

  static StreamingQuery drain(DataStreamWriter<Row> writer) throws Exception {
    StreamingQuery query = writer.trigger(Trigger.AvailableNow()).start();
    query.awaitTermination();
    return query;
  }

  /**
   * Leaves the checkpoint as a driver does that dies after the sink's commit and before its own.
   */
  void forgetThatSparkFinished(int batch) throws IOException {
    Files.delete(checkpoint.resolve("commits/" + batch));
    Files.deleteIfExists(checkpoint.resolve("commits/." + batch + ".crc"));
  }
}
