package io.maxcompute.connector.it.chaos;

import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.it.chaos.Contents.Entry;
import io.maxcompute.connector.it.driver.Script;
import io.maxcompute.connector.it.remote.RemoteFailure;

/** Reads a partitioned table into the engine's client. */
final class BatchRead {
  private BatchRead() {}

  static Outcome run(Run run) {
    Contents stored = new Contents();
    int rows = run.pick(3, 100, 3000);
    for (long id = 0; id < rows; id++) {
      stored.add(run.pick("ds=a", "ds=a", "ds=b", "ds=c"), new Entry(id, run.text()));
    }
    // The Storage API gives a Delta table in splits that it does not count.
    boolean delta = run.usesStorageApi() && run.random.nextBoolean();
    run.emulator.sql(
        delta
            ? "CREATE TABLE t (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')"
            : "CREATE TABLE t (id BIGINT, v STRING) PARTITIONED BY (ds STRING)");
    stored.insertInto(run.emulator, "t");
    run.emulator.behaviour().partitionPageSize(run.pick(1, 1000));
    run.option("scan.split-size", run.pick("64KB", "256MB"));
    run.note("read of " + rows + " rows" + (delta ? " of a Delta table" : ""));
    if (run.random.nextInt(4) > 0) {
      run.injectPassingFaults();
    } else if (run.usesStorageApi()) {
      run.injectOutage(
          Operation.CREATE_STORAGE_SESSION, Operation.GET_STORAGE_SESSION, Operation.READ_STORAGE);
    } else {
      run.injectOutage(Operation.LIST_PARTITIONS, Operation.CREATE_DOWNLOAD, Operation.READ);
    }
    Script script = Script.of(run.options, "SELECT id, v, ds FROM t");
    Contents found = new Contents();
    try {
      run.driver
          .query(run.engine.isSpark() ? script : script.with("parallelism.default", "2"))
          .forEach(row -> found.add("ds=" + row.get(2), row));
    } catch (RemoteFailure failure) {
      if (run.hadOutage()) {
        return Outcome.UNCHANGED;
      }
      throw failure;
    }
    found.require(stored, "the read succeeded.");
    return Outcome.EXACT;
  }
}
