package io.maxcompute.connector.common.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class ConnectionReuseTest extends OnEmulator {
  @Test
  void sessionsAndSmallReadsShareOneConnectionWhichThenCloses() throws Exception {
    EMULATOR.insert("t", Jobs.ids(1, 3));
    long before = EMULATOR.acceptedConnections();

    for (int i = 0; i < 20; i++) {
      assertThat(Jobs.read(connect(), "t")).isEqualTo(Jobs.ids(1, 3));
    }

    // One for the API and one for Tunnel, and room for a pause of the machine.
    assertThat(EMULATOR.acceptedConnections() - before).isLessThanOrEqualTo(4);
    awaitNothingLeftBehind();
  }

  @Test
  void aCommitTakesANewConnectionAndIsSentOnceWhenThatBreaks() {
    MaxCompute service = connect();
    UploadSession session =
        service
            .uploads()
            .open(TablePartition.of(TableId.parse("t", service.settings())), false)
            .session();
    on(Operation.COMMIT_UPLOAD).inject(Fault.drop());
    long before = EMULATOR.acceptedConnections();

    assertThatThrownBy(() -> service.uploads().requestCommit(session))
        .isInstanceOf(ServiceException.class);

    assertThat(EMULATOR.acceptedConnections() - before).isOne();
    assertThat(EMULATOR.requests(Operation.COMMIT_UPLOAD)).hasSize(1);
  }

  @Test
  void anIdleConnectionThatTheServerClosedCostsNoTry() {
    int port;
    try (Emulator first = Emulator.start()) {
      port = first.port();
      first.sql("CREATE TABLE t (id BIGINT)");
      Jobs.read(MaxCompute.connect(Settings.of(first.options())), "t");
    }
    try (Emulator second = Emulator.start("127.0.0.1", port)) {
      second.sql("CREATE TABLE t (id BIGINT)");
      MaxCompute service = MaxCompute.connect(Settings.of(second.options()));

      assertThat(Jobs.read(service, "t")).isEmpty();
      assertThat(service.stats().retries()).isZero();
    }
  }

  @Test
  void tasksUseTheRouteThatTheDriverFound() throws Exception {
    EMULATOR.insert("t", Jobs.ids(1, 3));
    MaxCompute driver = MaxCompute.connect(settings().without(Options.TUNNEL_ENDPOINT));
    Relation table = Jobs.relation(driver, "t");
    List<ReadSplit> splits = Jobs.plan(driver, table, Projection.all(table));
    ByteArrayOutputStream shipped = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(shipped)) {
      out.writeObject(driver.settings());
    }

    Settings inTask =
        (Settings)
            new ObjectInputStream(new ByteArrayInputStream(shipped.toByteArray())).readObject();

    assertThat(Jobs.read(MaxCompute.connect(inTask), Projection.all(table), splits)).hasSize(3);
    assertThat(EMULATOR.requests(Operation.ROUTE)).hasSize(1);
  }
}
