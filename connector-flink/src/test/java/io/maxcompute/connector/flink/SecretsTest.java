package io.maxcompute.connector.flink;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.StringWriter;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** Alone, because it changes the logging configuration. */
@Isolated
class SecretsTest extends FlinkTest {
  private final StringWriter log = new StringWriter();

  @BeforeEach
  void captureTheLog() {
    WriterAppender appender =
        WriterAppender.createAppender(
            PatternLayout.createDefaultLayout(), null, log, "captured", false, false);
    appender.start();
    LoggerContext.getContext(false).getRootLogger().addAppender(appender);
    Configurator.setRootLevel(Level.INFO);
    Configurator.setLevel("io.maxcompute", Level.TRACE);
  }

  @AfterEach
  void restoreTheLog() {
    LoggerContext.getContext(false).reconfigure();
  }

  @Test
  void noPlanCheckpointErrorOrLogHoldsTheSecret() throws Exception {
    emulator.insert("p", "ds=a", rows(1, 2));
    emulator.addPartitions("p", List.of("ds=a.done"));
    emulator.faults().on(Operation.READ).once().inject(Fault.drop());
    TableEnvironment tables = sql(checkpointed(1));
    String insert =
        "INSERT INTO t SELECT id, v FROM p /*+ OPTIONS('scan.discovery-interval' = '1s') */";
    String plan = tables.compilePlanSql(insert).asJsonString();

    Job job = start(tables, insert);
    Cluster.await(
        "the rows",
        () -> {
          job.checkpoint();
          return emulator.count("t") == 2;
        });
    String state =
        Files.readString(
            Path.of(URI.create(job.savepoint(directory))).resolve("_metadata"), ISO_8859_1);
    emulator.faults().on(Operation.LIST_PARTITIONS).inject(Fault.error(403, "NoPermission"));
    String error = job.awaitFailure();

    assertThat(plan).contains("maxcompute").doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(state).contains("\0\2ds\0\1a").doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(error).contains("NoPermission").doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(log.toString())
        .contains("NoPermission", "switched from")
        .doesNotContain(Emulator.ACCESS_KEY_SECRET);
  }

  @Test
  void aSecretInAHintIsRefusedWithoutBeingShownOrSent() {
    String canary = "canary-5f3a";
    TableEnvironment tables = sql();
    String plain = "default_catalog.default_database.t";
    run(tables, "CREATE TEMPORARY TABLE " + plain + " (id BIGINT, v STRING)" + connector());

    for (String table : List.of("t", plain)) {
      for (String key : List.of("access-key-secret", "securityToken", "odps.access.key")) {
        String hinted = "%s /*+ OPTIONS('%s' = '%s') */".formatted(table, key, canary);
        List<String> statements = new ArrayList<>(List.of("SELECT * FROM " + hinted));
        // Flink 2 does not show which options of a write outside the catalog are hints.
        if (table.equals("t") || key.startsWith("odps")) {
          statements.add("INSERT INTO " + hinted + " VALUES (1, 'a')");
        }
        for (String statement : statements) {
          assertThat(failure(() -> tables.explainSql(statement)))
              .as(statement)
              .contains(key.startsWith("odps") ? "access-key-secret" : "hint")
              .doesNotContain(canary, Emulator.ACCESS_KEY_SECRET);
        }
      }
    }

    assertThat(
            tables.explainSql("SELECT * FROM " + plain + " /*+ OPTIONS('scan.streams' = '1') */"))
        .contains("scan.streams")
        .doesNotContain(Emulator.ACCESS_KEY_SECRET);
    assertThat(log.toString()).doesNotContain(canary, Emulator.ACCESS_KEY_SECRET);
    assertThat(emulator.requests()).allMatch(request -> request.method().equals("GET"));
  }
}
