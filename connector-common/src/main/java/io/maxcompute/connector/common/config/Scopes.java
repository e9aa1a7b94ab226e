package io.maxcompute.connector.common.config;

import java.util.Set;

/**
 * The operations and front ends that {@link Options} are limited to, with the advice for the
 * others.
 */
final class Scopes {
  static final Scope READS = Scope.of(Operation.READS, "It is for reads. Leave it out.");

  static final Scope WRITES = Scope.of(Operation.WRITES, "It is for writes. Leave it out.");

  static final Scope STREAM_READS =
      Scope.of(
          Set.of(Operation.STREAM_READ),
          "It is for a stream of partitions: readStream in Spark, or 'scan.discovery-interval' in Flink. Leave it out.");

  static final Scope OLD_VERSIONS =
      Scope.of(
              Set.of(Operation.BATCH_READ, Operation.LOOKUP),
              "Only a batch read in Spark or Flink can go back in time. Leave it out.")
          .onlyIn(FrontEnd.SPARK, FrontEnd.FLINK);

  static final Scope MARKING_STREAMS =
      Scope.of(
              Set.of(Operation.STREAM_APPEND, Operation.STREAM_UPSERT),
              "It tells a stream with watermarks when to add a done marker. Leave it out.")
          .onlyIn(FrontEnd.SPARK, FrontEnd.FLINK);

  static final Scope SPARK_TRIGGERS =
      Scope.of(Set.of(Operation.STREAM_READ), "Only readStream has triggers. Leave it out.")
          .onlyIn(FrontEnd.SPARK);

  static final Scope STAGEABLE_WRITES =
      Scope.of(
              Set.of(
                  Operation.BATCH_WRITE,
                  Operation.BATCH_DELTA_OVERWRITE,
                  Operation.ROW_CHANGE,
                  Operation.STREAM_OVERWRITE,
                  Operation.STREAM_DELTA_OVERWRITE),
              "Upserts and streaming appends go straight into the table. Leave 'sink.mode' out.")
          .forValue("staged");

  static final Scope WRITES_WITH_TASKS =
      Scope.of(Operation.WRITES, "Give -t instead.").onlyIn(FrontEnd.SPARK, FrontEnd.FLINK);

  static final Scope SPARK_BATCH_WRITES =
      Scope.of(
              Set.of(Operation.BATCH_WRITE),
              "Only a batch write to a table without a primary key is rebalanced. Leave it out.")
          .onlyIn(FrontEnd.SPARK);

  static final Scope RESTORING_STREAMS =
      Scope.of(
          Set.of(Operation.STREAM_APPEND, Operation.STREAM_UPSERT),
          "Only a stream that appends or upserts restores sessions. Leave it out.");

  static final Scope MARKING_WRITES =
      Scope.of(
              Set.of(
                  Operation.BATCH_WRITE,
                  Operation.BATCH_UPSERT,
                  Operation.BATCH_DELTA_OVERWRITE,
                  Operation.STREAM_APPEND,
                  Operation.STREAM_UPSERT),
              "A stream that overwrites never finishes a partition. Leave it out.")
          .waivedIn(FrontEnd.FLINK);

  static final Scope WRITES_OF_NULL_KEYS =
      Scope.of(Operation.WRITES, "Replace such values in the rows.");

  static final Scope STREAM_APPENDS =
      Scope.of(
              Set.of(Operation.STREAM_APPEND),
              "Only a stream that appends can use stream upload. Leave it out.")
          .onlyIn(FrontEnd.SPARK, FrontEnd.FLINK);

  static final Scope SPARK_UPSERTS =
      Scope.of(
              Set.of(Operation.BATCH_UPSERT, Operation.STREAM_UPSERT),
              "Only an append to a Delta table deletes rows, and in Flink a row's kind marks a delete. Leave it out.")
          .onlyIn(FrontEnd.SPARK);

  static final Scope KEYED_WRITES =
      Scope.of(
          Set.of(
              Operation.BATCH_UPSERT,
              Operation.STREAM_UPSERT,
              Operation.BATCH_DELTA_OVERWRITE,
              Operation.STREAM_DELTA_OVERWRITE),
          "It orders the rows of a primary key. Leave it out.");

  static final Scope KEYED_OVERWRITES_ONLY_IN_SPARK =
      Scope.of(
              Set.of(Operation.BATCH_UPSERT, Operation.STREAM_UPSERT),
              "Only Spark orders the rows of an overwrite. Keep one row for each key, or upsert.")
          .waivedIn(FrontEnd.SPARK);

  static final Scope DATAFRAME_WRITES =
      Scope.of(Operation.WRITES, "It is for a DataFrame's write. Leave it out.")
          .onlyIn(FrontEnd.SPARK);

  private Scopes() {}
}
