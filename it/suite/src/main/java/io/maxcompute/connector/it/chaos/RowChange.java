package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.it.chaos.Contents.Entry;
import io.maxcompute.connector.it.driver.Script;
import java.util.ArrayList;
import java.util.List;

/** Changes a Delta table with Spark's MERGE or Flink's UPDATE, in all its partitions at once. */
final class RowChange {
  private final Run run;
  private final boolean movesRows;
  private final Contents before = new Contents();
  private final Contents expected = new Contents();

  RowChange(Run run) {
    this.run = run;
    movesRows = run.random.nextBoolean();
    run.note(movesRows ? "with new keys" : "in place");
  }

  Outcome run() {
    createTables();
    if (run.random.nextInt(3) > 0) {
      run.injectPassingFaults();
    } else {
      // The fourth statement is the MERGE, after the read, the staging table and the check.
      run.injectOutage(
          run.pick(1, 2, 3, 4, 4, 4),
          Operation.WRITE_BLOCK,
          Operation.COMMIT_UPLOAD,
          Operation.SUBMIT_SQL,
          Operation.SUBMIT_SQL,
          Operation.SUBMIT_SQL,
          Operation.GET_INSTANCE);
    }
    return run.write(() -> run.driver.execute(script()), before, expected);
  }

  /** An update appends to the value, so that running it twice would show. */
  private void createTables() {
    run.emulator.sql(
        """
        CREATE TABLE t (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING)
          TBLPROPERTIES ('transactional'='true');
        CREATE TABLE src (id BIGINT, v STRING, ds STRING)""");
    List<List<Object>> source = new ArrayList<>();
    for (long id = 0; id < 60; id++) {
      String ds = run.pick("a", "b");
      Entry entry = new Entry(id, run.text());
      source.add(List.of(id, entry.value(), ds));
      if (id < 40) {
        before.add("ds=" + ds, entry);
      }
      if (id >= 40 && run.engine.isSpark()) {
        expected.add("ds=" + ds, entry);
      } else if (id < 40 && (id % 3 > 0 || !run.engine.isSpark())) {
        expected.add("ds=" + ds, new Entry(movesRows ? id - 1 : id, entry.value() + "!"));
      }
    }
    before.insertInto(run.emulator, "t");
    run.emulator.insert("src", source);
  }

  private Script script() {
    String key = movesRows ? ", id = t.id - 1" : "";
    if (run.engine.isSpark()) {
      return Script.of(
              run.options,
              """
              MERGE INTO t USING src s ON t.id = s.id AND t.ds = s.ds
              WHEN MATCHED AND t.id %% 3 = 0 THEN DELETE
              WHEN MATCHED THEN UPDATE SET v = t.v || '!'%s
              WHEN NOT MATCHED THEN INSERT *"""
                  .formatted(key))
          .with("spark.sql.autoBroadcastJoinThreshold", "-1")
          .with("spark.sql.adaptive.enabled", "false")
          .with("spark.sql.shuffle.partitions", "3");
    }
    return Script.of(run.options, "UPDATE t SET v = v || '!'" + key)
        .with("parallelism.default", "2")
        .withRestarts(run.pick("0", "1"), "10 ms");
  }
}
