package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.it.chaos.Contents.Entry;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.driver.SparkDriver;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Copies the table {@code src} into {@code t}, by any kind of batch write. */
final class BatchWrite {
  private enum Target {
    TABLE("", "id, v"),
    ONE_PARTITION("ds=a,region=x", "id, v"),
    UNDER_PREFIX("ds=a", "id, v, region"),
    ANY_PARTITION("", "id, v, ds, region");

    final String fixed;
    final String columns;

    Target(String fixed, String columns) {
      this.fixed = fixed;
      this.columns = columns;
    }

    boolean isDynamic() {
      return this == UNDER_PREFIX || this == ANY_PARTITION;
    }
  }

  private enum Kind {
    STANDARD,
    CLUSTERED,
    TRANSACTIONAL,
    DELTA
  }

  /** What a task writes decides whether the driver packs it, or it sends one block or several. */
  private enum Size {
    SMALL(0),
    MIDDLING(1_500_000),
    LARGE(12_000_000);

    final int taskBytes;

    Size(int taskBytes) {
      this.taskBytes = taskBytes;
    }
  }

  private final Run run;
  private final Target target;
  private final Kind kind;
  private final boolean overwrites;

  /** Spark's default mode also empties the partitions that get no rows. Flink never does. */
  private final boolean emptiesOthers;

  private final boolean usesSave;
  private final int tasks;
  private boolean failsOneTask;
  private final Contents before = new Contents();
  private final Contents input = new Contents();

  BatchWrite(Run run, boolean upserts) {
    this.run = run;
    target = run.pick(Target.values());
    kind =
        upserts
            ? Kind.DELTA
            : run.pick(
                Kind.STANDARD,
                Kind.STANDARD,
                Kind.STANDARD,
                Kind.STANDARD,
                Kind.CLUSTERED,
                Kind.TRANSACTIONAL,
                Kind.DELTA);
    // The service takes no append to a clustered table.
    overwrites = (!upserts && run.random.nextBoolean()) || kind == Kind.CLUSTERED;
    emptiesOthers = run.random.nextBoolean() && run.engine.isSpark();
    tasks = run.random.nextInt(upserts ? 2 : 1, 4);
    usesSave = run.random.nextBoolean() && run.engine.isSpark();
    run.option(
        "sink.mode",
        kind == Kind.STANDARD ? run.pick("auto", "direct", "direct", "staged") : "auto");
    run.note(
        "%s of %s in a %s table from %d tasks"
            .formatted(overwrites ? "overwrite" : "append", target, kind, tasks));
  }

  Outcome run() {
    try {
      return write();
    } finally {
      noteBlocks();
    }
  }

  /** A task's blocks start at a multiple of four, and only the driver's carry its high version. */
  private void noteBlocks() {
    for (Request block : run.emulator.requests(Operation.WRITE_BLOCK)) {
      if (block.blockId() % 4 > 0) {
        run.covered.add("a task with several blocks");
      }
      if (String.valueOf(Integer.MAX_VALUE).equals(block.params().get("block_version"))) {
        run.covered.add("packed outputs");
      }
    }
  }

  private Outcome write() {
    createTables();
    if (run.random.nextInt(3) > 0) {
      failOneUpsertTask();
      run.injectPassingFaults();
    } else {
      run.injectOutage(outageStarts());
    }
    Outcome outcome = run.write(this::submit, before, expected());
    if (!run.hadOutage() && run.emulator.tables().size() > 2) {
      throw new AssertionError("A temporary table is left among " + run.emulator.tables());
    }
    return outcome;
  }

  /** An answer that is not retried, so that a task runs again in the session that it shares. */
  private void failOneUpsertTask() {
    failsOneTask = kind == Kind.DELTA && !overwrites && !run.engine.isSpark();
    if (failsOneTask) {
      int nth = run.random.nextInt(1, 5);
      run.note("denied " + Operation.WRITE_UPSERT + " " + nth);
      run.inject(
          run.emulator.faults().on(Operation.WRITE_UPSERT).nth(nth),
          Fault.error(403, "AccessDenied"));
    }
  }

  private Operation[] outageStarts() {
    if (kind == Kind.DELTA && !overwrites) {
      return new Operation[] {Operation.WRITE_UPSERT, Operation.COMMIT_UPSERT};
    }
    return new Operation[] {
      Operation.READ,
      Operation.CREATE_UPLOAD,
      Operation.WRITE_BLOCK,
      Operation.GET_UPLOAD,
      Operation.COMMIT_UPLOAD,
      Operation.COMMIT_UPLOAD,
      Operation.COMMIT_UPLOAD,
      Operation.SUBMIT_SQL,
      Operation.SUBMIT_SQL,
      Operation.GET_INSTANCE
    };
  }

  private void createTables() {
    String partitioning =
        target == Target.TABLE ? "" : " PARTITIONED BY (ds STRING, region STRING)";
    run.emulator.sql(
        switch (kind) {
          case STANDARD -> "CREATE TABLE t (id BIGINT, v STRING)" + partitioning;
          case CLUSTERED ->
              "CREATE TABLE t (id BIGINT, v STRING)"
                  + partitioning
                  + " CLUSTERED BY (id) INTO 4 BUCKETS";
          case TRANSACTIONAL ->
              "CREATE TABLE t (id BIGINT, v STRING)"
                  + partitioning
                  + " TBLPROPERTIES ('transactional'='true')";
          case DELTA ->
              "CREATE TABLE t (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id))"
                  + partitioning
                  + " TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4')";
        });
    for (long id = 0; id < 12; id++) {
      before.add(
          partition(run.pick("a", "a", "b", "old"), run.pick("x", "old")),
          new Entry(id, run.text()));
    }
    before.insertInto(run.emulator, "t");
    // An overwrite would otherwise wait for the second of these changes to end.
    run.emulator.clock().advance(Duration.ofSeconds(2));

    run.emulator.sql("CREATE TABLE src (id BIGINT NOT NULL, v STRING, ds STRING, region STRING)");
    List<List<Object>> rows = new ArrayList<>();
    Size size =
        run.pick(Size.SMALL, Size.SMALL, Size.SMALL, Size.MIDDLING, Size.MIDDLING, Size.LARGE);
    // Only a task that outruns its first request begins a second block.
    run.emulator
        .faults()
        .on(Operation.WRITE_BLOCK)
        .when(request -> size == Size.LARGE)
        .inject(Fault.delay(Duration.ofMillis(500)));
    int count = size == Size.SMALL ? run.pick(0, 1, 20, 20, 200, 200, 200) : 200;
    for (long id = count; id > 0; id--) {
      String ds = target == Target.ANY_PARTITION ? run.pick("a", "b") : "a";
      String region = target.isDynamic() ? run.pick("x", "y") : "x";
      Entry entry = new Entry(id, run.text() + run.noise(size.taskBytes * tasks / count));
      input.add(partition(ds, region), entry);
      rows.add(List.of(id, entry.value(), ds, region));
    }
    run.emulator.insert("src", rows);
    run.note(rows.size() + " rows, " + size);
  }

  private String partition(String ds, String region) {
    return target == Target.TABLE ? "" : "ds=" + ds + ",region=" + region;
  }

  private Contents expected() {
    Contents after = new Contents();
    after.addAll(before);
    // In dynamic mode Spark's SQL turns a PARTITION clause into columns, and tells no source of it.
    boolean namesItsTarget =
        target == Target.TABLE
            || (target == Target.ONE_PARTITION && (usesSave || !run.engine.isSpark()));
    if (overwrites && (emptiesOthers || namesItsTarget)) {
      after.removePartitions(partition -> partition.startsWith(target.fixed));
    } else if (overwrites) {
      after.removePartitions(input.partitions()::contains);
    } else if (kind == Kind.DELTA) {
      input
          .partitions()
          .forEach(name -> input.in(name).forEach(entry -> after.remove(name, entry.id())));
    }
    after.addAll(input);
    return after;
  }

  private void submit() {
    String hint = run.engine.isSpark() ? "/*+ REPARTITION(" + tasks + ") */ " : "";
    String select = "SELECT " + hint + target.columns + " FROM src";
    if (usesSave && run.driver instanceof SparkDriver spark) {
      run.note("through save()");
      Map<String, String> options = run.writeOptions();
      options.put("table", "t");
      if (!target.fixed.isEmpty()) {
        options.put("partition", target.fixed);
      }
      spark.save(script(select), "maxcompute", overwrites ? "overwrite" : "append", options);
      return;
    }
    String partition =
        target.fixed.isEmpty()
            ? ""
            : " PARTITION (" + target.fixed.replaceAll("=(\\w+)", "='$1'") + ")";
    run.driver.execute(
        script("INSERT " + (overwrites ? "OVERWRITE" : "INTO") + " t" + partition + " " + select));
  }

  private Script script(String sql) {
    Script script = Script.of(run.options, sql);
    if (run.engine.isSpark()) {
      String mode = emptiesOthers ? "static" : "dynamic";
      run.note("partitionOverwriteMode=" + mode);
      // Spark would join the small tasks of an upsert, which are to share their sessions.
      return script
          .with("spark.sql.sources.partitionOverwriteMode", mode)
          .with("spark.sql.adaptive.coalescePartitions.enabled", "false")
          .with("spark.sql.shuffle.partitions", "3");
    }
    String restarts = failsOneTask ? "1" : run.pick("0", "1");
    run.note(restarts + " restarts");
    return script
        .with("parallelism.default", Integer.toString(tasks))
        // Flink would give so few upserts to one task.
        .with(
            "execution.batch.adaptive.auto-parallelism.enabled",
            Boolean.toString(kind != Kind.DELTA))
        .withRestarts(restarts, "10 ms");
  }
}
