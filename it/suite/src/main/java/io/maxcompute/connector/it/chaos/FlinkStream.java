package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.it.chaos.Contents.Entry;
import io.maxcompute.connector.it.driver.FlinkDriver;
import io.maxcompute.connector.it.driver.FlinkDriver.Change;
import io.maxcompute.connector.it.driver.Script;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/** Streams appends, or a changelog into a Delta table, through restarts, beside a simple model. */
final class FlinkStream {
  private static final int CHANGES = 60;
  private static final int KEYS = 8;

  private static final LocalDate FIRST_DAY = LocalDate.of(2026, 1, 1);

  private final Run run;
  private final boolean keyed;
  private final List<Change> changes = new ArrayList<>();
  private final Contents model = new Contents();
  private final Set<String> markedEarly = ConcurrentHashMap.newKeySet();
  private boolean atLeastOnce;
  private boolean marksDone;

  FlinkStream(Run run, boolean keyed) {
    this.run = run;
    this.keyed = keyed;
  }

  Outcome run() {
    run.emulator.sql(
        keyed
            ? "CREATE TABLE t (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)"
                + " TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4')"
            : "CREATE TABLE t (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    // Wide streams have more partitions than one checkpoint has blocks for.
    int days = keyed ? 2 : run.pick(2, 2, 400);
    while (changes.size() < CHANGES) {
      change(
          keyed ? run.random.nextInt(KEYS) : changes.size(),
          FIRST_DAY.plusDays(run.random.nextInt(days)).toString());
    }
    run.note(model.partitions().size() + " partitions");
    chooseOptions();
    Set<Integer> crashes =
        run.random.ints(run.random.nextInt(3), 0, CHANGES).boxed().collect(Collectors.toSet());
    int tasks = run.random.nextInt(1, 4);
    run.note((keyed ? "changelog" : "appends") + " to " + tasks + " tasks, crashing at " + crashes);
    if (keyed && tasks > 1) {
      run.covered.add("a changelog from several writers");
    }
    failOneTask();
    run.injectPassingFaults();

    Script script =
        Script.of(
                run.options, "INSERT INTO t SELECT * FROM default_catalog.default_database.changes")
            .with("parallelism.default", Integer.toString(tasks))
            .with("execution.checkpointing.interval", "150 ms")
            .with("execution.checkpointing.tolerable-failed-checkpoints", "100")
            // Only the planned failures may use up a restart.
            .withRestarts(Integer.toString(crashes.size() + 1), "10 ms");
    ((FlinkDriver) run.driver).replay(script, changes, crashes);
    run.settle();
    published().require(model, "the stream ended.");
    if (marksDone) {
      checkMarkers();
    }
    return Outcome.EXACT;
  }

  private void chooseOptions() {
    // With the small buffer, writers send blocks of their own and upserts go ahead of the
    // checkpoint.
    run.option(
        "sink.buffer-size",
        model.partitions().size() > 2 ? "32MB" : run.pick("32MB", keyed ? "100B" : "2KB"));
    run.option("sink.null-partition", FIRST_DAY.toString());
    atLeastOnce = !keyed && run.random.nextInt(3) == 0;
    if (atLeastOnce) {
      run.option("sink.delivery-guarantee", "at-least-once");
    }
    if (keyed && run.random.nextBoolean()) {
      run.note("committed upserts are forgotten");
      run.emulator.behaviour().forgetFinishedUpserts(true);
    }
    // The input has no watermark, so its end makes every marker due.
    marksDone = run.random.nextBoolean();
    if (marksDone) {
      run.option("sink.done-marker", "true");
      run.option("sink.partition-commit.delay", "1 d");
      run.emulator
          .faults()
          .on(Operation.SUBMIT_SQL)
          .when(job -> job.sql().contains(".done"))
          .inject(Fault.run(this::noteIncomplete));
    }
  }

  private void noteIncomplete() {
    Contents now = published();
    String statements =
        run.emulator.requests(Operation.SUBMIT_SQL).stream()
            .map(Request::sql)
            .collect(Collectors.joining());
    model.partitions().stream()
        .filter(partition -> statements.contains(partition.substring("ds=".length()) + ".done"))
        .filter(partition -> !now.sameIn(partition, model))
        .forEach(markedEarly::add);
  }

  private void checkMarkers() {
    List<String> all = run.emulator.partitions("t");
    List<String> unmarked =
        model.partitions().stream()
            .filter(partition -> !all.contains(partition + ".done"))
            .toList();
    if (!unmarked.isEmpty() || !markedEarly.isEmpty()) {
      throw new AssertionError(
          "%s have no done marker, and %s were marked before their rows."
              .formatted(unmarked, markedEarly));
    }
  }

  private Contents published() {
    Contents found = Contents.read(run.emulator, "t");
    if (!atLeastOnce) {
      return found;
    }
    Contents distinct = new Contents();
    found
        .partitions()
        .forEach(
            name -> found.in(name).stream().distinct().forEach(entry -> distinct.add(name, entry)));
    return distinct;
  }

  /**
   * Injects an error that is not retried, so that the job restarts during an upload or a commit.
   */
  private void failOneTask() {
    Operation commit = keyed ? Operation.COMMIT_UPSERT : Operation.COMMIT_UPLOAD;
    Operation status = keyed ? Operation.GET_UPSERT : Operation.GET_UPLOAD;
    Operation at =
        atLeastOnce
            ? Operation.WRITE_STREAM
            : run.pick(
                keyed ? Operation.WRITE_UPSERT : Operation.WRITE_BLOCK, commit, commit, status);
    int nth = run.random.nextInt(1, 5);
    Fault denial = Fault.error(403, "AccessDenied");
    run.note("denied " + at + " " + nth);
    run.inject(run.emulator.faults().on(at).nth(nth), denial);
  }

  private void change(long id, String ds) {
    String partition = "ds=" + ds;
    // The empty string is written to the null partition.
    String given = !keyed && ds.equals(FIRST_DAY.toString()) && run.random.nextBoolean() ? "" : ds;
    Optional<Entry> old = model.in(partition).stream().filter(entry -> entry.id() == id).findAny();
    boolean deletes = old.isPresent() && run.random.nextInt(3) == 0;
    old.ifPresent(
        entry ->
            changes.add(new Change(deletes ? "DELETE" : "UPDATE_BEFORE", id, entry.value(), ds)));
    model.remove(partition, id);
    if (!deletes) {
      String value = run.text();
      changes.add(new Change(old.isPresent() ? "UPDATE_AFTER" : "INSERT", id, value, given));
      model.add(partition, new Entry(id, value));
    }
  }
}
