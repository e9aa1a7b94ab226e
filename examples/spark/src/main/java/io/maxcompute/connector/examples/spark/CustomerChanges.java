package io.maxcompute.connector.examples.spark;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/**
 * A stream that mirrors a database's table of customers into a Delta table. Takes a folder into
 * which change events arrive in order, as JSON lines in Debezium's form, and a folder for the
 * checkpoints. It applies what has arrived since its last run.
 */
public final class CustomerChanges {
  private static final String CUSTOMER = "STRUCT<id: BIGINT, name: STRING>";

  private CustomerChanges() {}

  public static void main(String[] args) throws Exception {
    if (args.length != 2) {
      throw new IllegalArgumentException("Give the folder of events and the one for checkpoints.");
    }
    // The endpoint, the project and the key come from the environment.
    SparkSession spark = SparkSession.builder().getOrCreate();

    spark
        .readStream()
        .schema("op STRING, before %s, after %1$s, source STRUCT<lsn: BIGINT>".formatted(CUSTOMER))
        .json(args[0])
        .selectExpr(
            "coalesce(after.id, before.id) AS id", "after.name", "op = 'd' AS gone", "source.lsn")
        .writeStream()
        .format("maxcompute")
        .option("table", "current_customers")
        .option("sink.delete-column", "gone")
        // Spark keeps no order, so the position in the database's log decides within a micro-batch.
        .option("sink.sequence-column", "lsn")
        .option("checkpointLocation", args[1])
        // To keep it running, use ProcessingTime("1 minute"): the service takes a commit a minute.
        .trigger(Trigger.AvailableNow())
        .start()
        .awaitTermination();
    spark.stop();
  }
}
