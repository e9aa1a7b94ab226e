package io.maxcompute.connector.flink;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/**
 * A month on the emulator's clock: daily partitions flow into an append with done markers and into
 * an upsert, through failovers and rescaling. Alone, because it measures the whole JVM.
 */
@Isolated
class MonthTest extends FlinkTest {
  private static final LocalDate FIRST_DAY = LocalDate.of(2026, 3, 1);
  private static final int DAYS = 30;
  private static final int ROWS_PER_DAY = 24;
  private static final int DAYS_PER_RUN = 6;
  private static final List<Integer> PARALLELISM = List.of(2, 3, 1, 4, 2);

  private record Usage(long stateBytes, long threads, long files, long heapBytes) {}

  @Test
  void endsExactAndNothingGrows() throws IOException {
    emulator.behaviour().forgetFinishedUpserts(true);
    emulator.limits().throttlingMovesClock(true);
    emulator.sql(
        """
        CREATE TABLE events (id BIGINT, v STRING, ts TIMESTAMP_NTZ) PARTITIONED BY (ds STRING);
        CREATE TABLE latest (h BIGINT NOT NULL, id BIGINT, PRIMARY KEY (h)) TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='1')""");
    List<Usage> usage = new ArrayList<>();
    String savepoint = Cluster.UNSET;
    int day = 0;
    for (int parallelism : PARALLELISM) {
      Job job = start(parallelism, savepoint);
      for (int i = 0; i < DAYS_PER_RUN; i++, day++) {
        if (i == 2) {
          emulator
              .faults()
              .on(day % 4 == 0 ? Operation.COMMIT_UPLOAD : Operation.COMMIT_UPSERT)
              .once()
              .inject(Fault.error(403, "NoPermission").afterApplying());
          emulator.faults().on(Operation.READ).once().inject(Fault.error(403, "NoPermission"));
        }
        passDay(job, day);
      }
      assertThat(job.graph().getStatusTimestamp(JobStatus.RESTARTING)).isPositive();
      emulator.clearRequests();
      long threads =
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("maxcompute-"))
              .count();
      savepoint = job.stopWithSavepoint(directory);

      usage.add(new Usage(size(Path.of(URI.create(savepoint))), threads, openFiles(), liveHeap()));
    }

    assertThat(ids("p")).isEqualTo(range(0, DAYS * ROWS_PER_DAY - 1));
    assertThat(emulator.rows("latest"))
        .containsExactlyInAnyOrderElementsOf(
            range(0, ROWS_PER_DAY - 1).stream()
                .map(hour -> row(hour, (DAYS - 1L) * ROWS_PER_DAY + hour))
                .toList());
    Usage first = usage.get(0);
    Usage last = usage.get(usage.size() - 1);

    // Less than a byte a day: Flink stores the numbers that it gives operators, which gain a digit.
    assertThat(last.stateBytes() - first.stateBytes()).isLessThan(DAYS - DAYS_PER_RUN);
    assertThat(last.threads()).isLessThanOrEqualTo(first.threads() + 4);
    assertThat(last.files()).isLessThanOrEqualTo(first.files() + 4);
    assertThat(last.heapBytes() - first.heapBytes()).isLessThan(32 << 20);
  }

  private Job start(int parallelism, String savepoint) {
    TableEnvironment tables =
        sql(
            checkpointed(
                parallelism,
                "execution.state-recovery.path",
                savepoint,
                "restart-strategy.type",
                "fixed-delay"));
    run(
        tables,
        "CREATE TEMPORARY TABLE arrivals (id BIGINT NOT NULL, v STRING, ts TIMESTAMP(3), ds STRING, WATERMARK FOR ts AS ts)"
            + connector(
                "table", "events", "scan.discovery-interval", "20ms", "scan.split-size", "100KB"));
    tables.getConfig().set("table.exec.sink.require-on-conflict", "false");
    return start(
        tables,
        """
        EXECUTE STATEMENT SET BEGIN
          INSERT INTO p /*+ OPTIONS('sink.done-marker' = 'true', 'sink.partition-commit.delay' = '1 d') */
            SELECT id, v, ds FROM arrivals;
          INSERT INTO latest SELECT MOD(id, CAST(24 AS BIGINT)), id FROM arrivals;
        END""");
  }

  private void passDay(Job job, int day) {
    emulator.clock().advance(Duration.ofDays(1).minusMinutes(10));
    LocalDate date = FIRST_DAY.plusDays(day);
    // Enough for a spool to need a file.
    byte[] noise = new byte[220_000];
    new Random(day).nextBytes(noise);
    String large = Base64.getEncoder().encodeToString(noise);
    emulator.insert(
        "events",
        "ds=" + date,
        range(0, ROWS_PER_DAY - 1).stream()
            .map(
                hour ->
                    row(
                        (long) day * ROWS_PER_DAY + hour,
                        hour == 0 ? large : "v",
                        date.atTime(hour.intValue(), 30)))
            .toList());
    emulator.clock().advance(Duration.ofMinutes(10));
    Cluster.await(
        "day " + day,
        () -> {
          job.checkpointFails();
          return emulator.count("p") >= (day + 1L) * ROWS_PER_DAY && markers() >= day;
        });
    assertThat(markers()).isEqualTo(day);
    // A running job checkpoints again long before its sessions expire.
    Cluster.await(
        "a checkpoint with nothing pending",
        () ->
            !job.checkpointFails() && job.gauge("pendingSessions") == 0 && !job.checkpointFails());
  }

  private long markers() {
    return emulator.partitions("p").stream().filter(name -> name.endsWith(".done")).count();
  }

  private static long size(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.mapToLong(file -> file.toFile().length()).sum();
    }
  }

  /** Sockets are left out, since the pool keeps a changing number. Only Linux lists the files. */
  private static long openFiles() {
    File[] open = Objects.requireNonNullElse(new File("/proc/self/fd").listFiles(), new File[0]);
    return Arrays.stream(open).filter(File::isFile).count();
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
