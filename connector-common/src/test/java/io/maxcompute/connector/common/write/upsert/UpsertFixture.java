package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.emulator.EmulatorExtension;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** An emulator with the Delta tables {@code t(id, v, n)} and, partitioned by ds, {@code p}. */
abstract class UpsertFixture {
  static final String DELTA = " TBLPROPERTIES ('transactional'='true', 'write.bucket.num'='4'";

  @RegisterExtension final EmulatorExtension emulator = new EmulatorExtension();
  @TempDir Path spool;
  MaxCompute service;

  @BeforeEach
  void createTables() {
    String columns = "(id BIGINT NOT NULL, v STRING, n INT, PRIMARY KEY (id))";
    emulator.sql(
        "CREATE TABLE t " + columns + DELTA + ", 'acid.partial.fields.update.enable'='true');");
    emulator.sql("CREATE TABLE p " + columns + " PARTITIONED BY (ds STRING)" + DELTA + ");");
    service =
        MaxCompute.connect(Settings.of(emulator.options()).with(Options.RETRY_TIMEOUT, "1 min"));
  }

  void set(Option<?> option, String value) {
    service = MaxCompute.connect(service.settings().with(option, value));
  }

  WriteSpec write(String table) {
    return WriteSpec.of(
        service.settings(),
        service.tables().describe(TableId.parse(table, service.settings())),
        PartitionSpec.NONE,
        WriteMode.APPEND);
  }

  UpsertSpec spec(String table) {
    return UpsertSpec.of(write(table));
  }

  UpsertWriter writer(UpsertSpec spec) {
    return new UpsertWriter(service, spec, spool);
  }

  /** Begins a row, and returns the writer to end it. */
  static UpsertWriter begin(UpsertWriter writer, String partition, Object... values) {
    BatchBuilder row = writer.beginRow(partition.isEmpty() ? List.of() : List.of(partition));
    for (int i = 0; i < values.length; i++) {
      row.column(i).writeObject(values[i]);
    }
    return writer;
  }

  /** Uploads one upsert into an unpartitioned table. */
  PendingUpsert pending(UpsertSpec spec, Object... values) {
    try (UpsertWriter writer = writer(spec)) {
      begin(writer, "", values).endRow();
      return writer.flush().get(0);
    }
  }

  void commit(UpsertSpec spec, List<PendingUpsert> sessions) {
    try (UpsertCommitter committer = new UpsertCommitter(service)) {
      committer.commit(spec, sessions);
    }
  }

  void upsert(UpsertSpec spec, Object... values) {
    commit(spec, List.of(pending(spec, values)));
  }
}
