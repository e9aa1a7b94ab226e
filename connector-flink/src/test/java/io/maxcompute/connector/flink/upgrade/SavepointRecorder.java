package io.maxcompute.connector.flink.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Gate;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.flink.Cluster;
import io.maxcompute.connector.flink.Job;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Collectors;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Records the savepoints of a release, for {@link ReleasedSavepointTest}. At a release, run {@code
 * mvn test -pl connector-flink/flink-1.20,connector-flink/flink-2 -Dtest=SavepointRecorder
 * -Drelease=<version>}.
 *
 * <p>A savepoint names sessions of the service. The file {@code sessions.txt} beside it describes
 * them, one a line: the kind, the id, the table, the partition, and the rows as {@code id:v}.
 */
@EnabledIfSystemProperty(named = "release", matches = ".+")
class SavepointRecorder extends RecordedStreams {
  private final Set<String> sessions = new ConcurrentSkipListSet<>();

  @ParameterizedTest
  @EnumSource(Shape.class)
  void record(Shape shape) throws IOException {
    Gate lastDay = new Gate();
    emulator
        .faults()
        .on(Operation.READ)
        .when(read -> read.partition().equals("ds=9"))
        .inject(Fault.hold(lastDay));
    Job job = start(shape, checkpointed(2, "state.storage.fs.memory-threshold", "1mb"));
    lastDay.awaitArrivals(2);

    // A savepoint commits nothing. The checkpoint after it does, which shows the rows of each
    // session.
    Path savepoint = Path.of(URI.create(job.savepoint(directory)));
    int opened = emulator.requests(Operation.CREATE_UPLOAD, Operation.CREATE_UPSERT).size();
    assertThat(opened).isPositive();
    noteCommits(Operation.COMMIT_UPLOAD, "upload");
    noteCommits(Operation.COMMIT_UPSERT, "upsert");
    job.checkpoint();
    Cluster.await("the commits", () -> sessions.size() == opened);
    for (Request read : emulator.requests(Operation.READ)) {
      sessions.add(
          "download %s events %s".formatted(read.params().get("downloadid"), read.partition()));
    }

    Path folder = Files.createDirectories(folder(System.getProperty("release"), shape));
    assertThat(savepoint.toFile().list()).containsExactly("_metadata");
    Files.copy(savepoint.resolve("_metadata"), folder.resolve("_metadata"));
    Files.write(folder.resolve("sessions.txt"), sessions);
  }

  private void noteCommits(Operation commit, String kind) {
    Map<String, Set<List<Object>>> published = new ConcurrentHashMap<>();
    for (Request opened :
        emulator.requests(
            commit == Operation.COMMIT_UPLOAD
                ? Operation.CREATE_UPLOAD
                : Operation.CREATE_UPSERT)) {
      String partition = opened.partition();
      if (published.putIfAbsent(partition, new HashSet<>()) != null) {
        continue;
      }
      Runnable note =
          () -> {
            List<Request> commits =
                emulator.requests(commit).stream()
                    .filter(each -> each.partition().equals(partition))
                    .toList();
            String id = commits.get(commits.size() - 1).params().get(kind + "id");
            String rows =
                emulator.rows(opened.table(), partition).stream()
                    .filter(published.get(partition)::add)
                    .map(values -> values.get(0) + ":" + values.get(1))
                    .collect(Collectors.joining(" "));
            if (!rows.isEmpty()) {
              sessions.add(String.join(" ", kind, id, opened.table(), partition, rows));
            }
          };
      emulator
          .faults()
          .on(commit)
          .when(each -> each.partition().equals(partition))
          .inject(Fault.run(note).afterApplying());
    }
  }
}
