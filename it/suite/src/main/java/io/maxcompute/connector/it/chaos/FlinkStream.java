package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.it.chaos.Contents.Entry;
import io.maxcompute.connector.it.driver.FlinkDriver;
import io.maxcompute.connector.it.driver.FlinkDriver.Change;
import io.maxcompute.connector.it.driver.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Streams appends, or a changelog into a Delta table, through restarts, beside a simple model. */
final class FlinkStream {
  private static final int CHANGES = 60;
  private static final int KEYS = 8;

  private final Run run;
  private final boolean keyed;
  private final List<Change> changes = new ArrayList<>();
  private final Contents model = new Contents();

  FlinkStream(Run run, boolean keyed) {
    this.run = run;
    this.keyed = keyed;
  }

  Outcome run() {
    run.emulator.sql(
        keyed
            ? "CREATE TABLE t (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)"
                + " TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='2')"
            : "CREATE TABLE t (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    while (changes.size() < CHANGES) {
      change(keyed ? run.random.nextInt(KEYS) : changes.size(), run.pick("a", "a", "b"));
    }
    Set<Integer> crashes =
        run.random.ints(run.random.nextInt(3), 0, CHANGES).boxed().collect(Collectors.toSet());
    int tasks = run.random.nextInt(1, 4);
    run.note((keyed ? "changelog" : "appends") + " to " + tasks + " tasks, crashing at " + crashes);
    failOneTask();
    run.injectPassingFaults();

    Script script =
        Script.of(
                run.options, "INSERT INTO t SELECT * FROM default_catalog.default_database.changes")
            .with("parallelism.default", Integer.toString(tasks))
            .with("execution.checkpointing.interval", "150 ms")
            .with("execution.checkpointing.tolerable-failed-checkpoints", "100")
            .with("restart-strategy.type", "fixed-delay")
            // Only the planned failures may use up a restart.
            .with("restart-strategy.fixed-delay.attempts", Integer.toString(crashes.size() + 1))
            .with("restart-strategy.fixed-delay.delay", "10 ms");
    ((FlinkDriver) run.driver).replay(script, changes, crashes);
    run.settle();
    Contents.read(run.emulator, "t").require(model, "the stream ended.");
    return Outcome.EXACT;
  }

  /** An answer that is not retried, so the job restarts around an upload or a commit. */
  private void failOneTask() {
    Operation commit = keyed ? Operation.COMMIT_UPSERT : Operation.COMMIT_UPLOAD;
    Operation status = keyed ? Operation.GET_UPSERT : Operation.GET_UPLOAD;
    Operation at =
        run.pick(keyed ? Operation.WRITE_UPSERT : Operation.WRITE_BLOCK, commit, commit, status);
    int nth = run.random.nextInt(1, 5);
    Fault denial = Fault.error(403, "AccessDenied");
    run.note("denied " + at + " " + nth);
    run.inject(run.emulator.faults().on(at).nth(nth), denial);
  }

  private void change(long id, String ds) {
    String partition = "ds=" + ds;
    Optional<Entry> old = model.in(partition).stream().filter(entry -> entry.id() == id).findAny();
    boolean deletes = old.isPresent() && run.random.nextInt(3) == 0;
    old.ifPresent(
        entry ->
            changes.add(new Change(deletes ? "DELETE" : "UPDATE_BEFORE", id, entry.value(), ds)));
    model.remove(partition, id);
    if (!deletes) {
      String value = run.text();
      changes.add(new Change(old.isPresent() ? "UPDATE_AFTER" : "INSERT", id, value, ds));
      model.add(partition, new Entry(id, value));
    }
  }
}
