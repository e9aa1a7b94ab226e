package io.maxcompute.connector.flink.upgrade;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.CheckpointCommitter;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.direct.SessionWriter;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Job;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Restores the savepoints that the jars of each release wrote, at another parallelism. */
class ReleasedSavepointTest extends RecordedStreams {
  @ParameterizedTest
  @CsvSource({"0.1.0, DATASTREAM", "0.1.0, SQL", "0.1.0, WINDOW"})
  void everyRowArrivesOnce(String release, Shape shape) throws IOException {
    String savepoint = withNewSessions(folder(release, shape));
    emulator.insert("events", "ds=13", events(13));
    emulator.addPartitions("events", List.of("ds=13.done"));

    // The upgrade step for a SQL job with a watermark.
    Job job =
        shape == Shape.WINDOW
            ? start(shape, restored(3, savepoint), "scan.watermark-pushdown", "false")
            : start(shape, restored(3, savepoint));
    job.awaitRunning();
    Cluster.await("the last two days to be read", () -> job.rowsRead() >= 2 * ROWS_PER_DAY);
    job.drain(directory);

    assertThat(read("events")).containsOnly("ds=9", "ds=13");
    List<Integer> days = List.of(1, 5, 9, 13);
    List<List<Object>> copies =
        days.stream()
            .flatMap(
                day -> events(day).stream().map(event -> row(event.get(0), "v", day.toString())))
            .toList();
    assertThat(emulator.rows("p"))
        .containsExactlyInAnyOrderElementsOf(
            shape == Shape.WINDOW
                ? days.stream().map(day -> row((long) ROWS_PER_DAY, "v", day.toString())).toList()
                : copies);
    assertThat(emulator.rows("d"))
        .containsExactlyInAnyOrderElementsOf(
            switch (shape) {
              case DATASTREAM -> copies;
              case SQL -> List.of(row(0L, "16", "all"), row(1L, "16", "all"), row(2L, "16", "all"));
              case WINDOW -> List.of();
            });
  }

  /**
   * Opens the sessions that a savepoint names, and returns a copy of it that has their new ids. One
   * upload of the second day is committed already, as after a crash among the commits.
   */
  private String withNewSessions(Path folder) throws IOException {
    MaxCompute service = MaxCompute.connect(Settings.of(emulator.options()));
    String bytes = Files.readString(folder.resolve("_metadata"), StandardCharsets.ISO_8859_1);
    for (String line : Files.readAllLines(folder.resolve("sessions.txt"))) {
      List<String> words = List.of(line.split(" "));
      TablePartition target =
          new TablePartition(
              TableId.parse(words.get(2), service.settings()), PartitionSpec.parse(words.get(3)));
      String id =
          words.get(0).equals("download")
              ? service.downloads().open(target).id()
              : upload(service, target, words.subList(4, words.size()));
      assertThat(id).hasSameSizeAs(words.get(1));
      bytes = bytes.replace(words.get(1), id);
    }
    Path copy = Files.createDirectory(directory.resolve("released"));
    Files.writeString(copy.resolve("_metadata"), bytes, StandardCharsets.ISO_8859_1);
    return copy.toUri().toString();
  }

  private String upload(MaxCompute service, TablePartition target, List<String> rows) {
    WriteSpec spec =
        WriteSpec.of(
            service.settings(),
            service.tables().describe(target.table()),
            target.partition(),
            WriteMode.APPEND);
    if (UpsertSpec.appliesTo(spec)) {
      try (UpsertWriter writer = new UpsertWriter(service, UpsertSpec.of(spec), directory)) {
        put(rows, writer);
        return writer.flush().get(0).id();
      }
    }
    try (SessionWriter writer = new SessionWriter(service, spec, 0, directory)) {
      put(rows, writer);
      List<PendingSession> sessions = writer.finish().uploads();
      if (emulator.requests(Operation.COMMIT_UPLOAD).isEmpty()
          && !target.partition().equals(PartitionSpec.parse("ds=1"))) {
        new CheckpointCommitter(service).commit(sessions, List.of());
      }
      return sessions.get(0).session().id();
    }
  }

  private static void put(List<String> rows, RowSink sink) {
    for (String text : rows) {
      BatchBuilder builder = sink.beginRow(List.of());
      builder.column(0).writeObject(Long.valueOf(text.split(":")[0]));
      builder.column(1).writeObject(text.split(":")[1]);
      sink.endRow();
    }
  }
}
