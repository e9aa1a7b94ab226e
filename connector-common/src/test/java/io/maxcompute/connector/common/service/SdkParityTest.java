package io.maxcompute.connector.common.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.aliyun.odps.Odps;
import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.io.CompressOption;
import com.aliyun.odps.tunnel.io.TunnelRecordReader;
import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** The cloud is known to accept the vendor SDK's requests, so ours must be the same ones. */
class SdkParityTest extends OnEmulator {
  // The schema-evolution header is left out: on these calls only the Python SDK sends it.
  private static final Set<String> COMPARED_HEADERS =
      Set.of(
          "x-odps-tunnel-version", "odps-tunnel-date-transform", "content-encoding", "content-md5");

  @Test
  void aWriteAndAReadSendWhatTheSdkSends() throws Exception {
    EMULATOR.addPartitions("pp", List.of("ds=a b,hh=1"));
    runSdk();
    Set<String> sdk = shapes();
    EMULATOR.clearRequests();

    MaxCompute service = connect("tunnel.format", "record", "partition", "ds=a b,hh=1");
    Jobs.write(service, "pp", WriteMode.OVERWRITE, List.of(Jobs.ids(1, 1)));
    Jobs.read(service, "pp");

    assertThat(EMULATOR.requests())
        .extracting(Request::operation)
        .contains(
            Operation.WRITE_BLOCK,
            Operation.COMMIT_UPLOAD,
            Operation.READ,
            Operation.LIST_PARTITIONS);
    assertThat(shapes()).filteredOn(shape -> !sdk.contains(shape)).isEmpty();
  }

  @Test
  void aStreamUploadSendsWhatTheSdkSends() throws Exception {
    EMULATOR.addPartitions("p", List.of("ds=a"));
    // The connector opens a session on the latest schema, and asks for the check with each request.
    new TableTunnel(odps())
        .buildStreamUploadSession(Emulator.PROJECT, "p")
        .setPartitionSpec("ds=a")
        .build();
    TableTunnel.StreamUploadSession session =
        new TableTunnel(odps())
            .buildStreamUploadSession(Emulator.PROJECT, "p")
            .setPartitionSpec("ds=a")
            .allowSchemaMismatch(false)
            .build();
    TableTunnel.StreamRecordPack pack =
        session.newRecordPack(
            new CompressOption(CompressOption.CompressAlgorithm.ODPS_LZ4_FRAME, 1, 0));
    pack.append(session.newRecord());
    pack.flush();
    Set<String> sdk = shapes();
    EMULATOR.clearRequests();

    MaxCompute service = connect("sink.delivery-guarantee", "at-least-once");
    WriteSpec spec = Jobs.spec(service, "p", WriteMode.APPEND);
    try (StreamWriter writer = StreamWriter.open(service, spec, Jobs.SPOOL, Duration.ZERO, 1)) {
      Jobs.put(writer, spec, List.of(List.of(1L, "v", "a")));
      writer.flush();
    }
    assertThat(shapes()).filteredOn(shape -> shape.contains("/streams")).hasSize(2).isSubsetOf(sdk);
  }

  private static Odps odps() {
    Odps odps = new Odps(new AliyunAccount(Emulator.ACCESS_KEY_ID, Emulator.ACCESS_KEY_SECRET));
    odps.setEndpoint(EMULATOR.endpoint());
    odps.setDefaultProject(Emulator.PROJECT);
    return odps;
  }

  private static void runSdk() throws Exception {
    Odps odps = odps();
    var partition = new com.aliyun.odps.PartitionSpec("ds='a b',hh=1");
    var table = odps.tables().get("pp");
    table.reload();
    table.isTransactional();
    table.getPartition(partition).reload();
    // The connector compares integer keys itself, so it narrows a listing only by the text key.
    var leading = new com.aliyun.odps.PartitionSpec("ds='a b'");
    table.getPartitionIterator(leading, false, 1000L, Long.MAX_VALUE).hasNext();

    TableTunnel tunnel = new TableTunnel(odps);
    CompressOption lz4 = new CompressOption(CompressOption.CompressAlgorithm.ODPS_LZ4_FRAME, 1, 0);
    TableTunnel.UploadSession upload =
        tunnel.createUploadSession(Emulator.PROJECT, "pp", partition, true);
    try (RecordWriter writer = upload.openRecordWriter(0, lz4)) {
      writer.write(upload.newRecord());
    }
    upload.commit(new Long[] {0L});

    TableTunnel.DownloadSession download =
        tunnel
            .buildDownloadSession(Emulator.PROJECT, "pp")
            .setPartitionSpec(partition)
            .setAsyncMode(true)
            .setWaitAsyncBuild(false)
            .build();
    while (download.getStatus() == TableTunnel.DownloadStatus.INITIATING) {
      Thread.sleep(10);
    }
    try (TunnelRecordReader reader =
        download.openRecordReader(0, 1, lz4, download.getSchema().getColumns(), true)) {
      reader.read();
    }
  }

  /** Each request without what differs between any two runs. */
  private static Set<String> shapes() {
    Set<String> shapes = new HashSet<>();
    for (Request request : EMULATOR.requests()) {
      Map<String, String> params = new TreeMap<>(request.params());
      params.replaceAll((name, value) -> name.endsWith("loadid") ? "*" : value);
      Map<String, String> headers = new TreeMap<>(request.headers());
      boolean read = request.operation() == Operation.READ;
      headers
          .keySet()
          .removeIf(
              name ->
                  !COMPARED_HEADERS.contains(name) && !(read && name.equals("accept-encoding")));
      shapes.add(request.method() + " " + request.path() + " " + params + " " + headers);
    }
    return shapes;
  }
}
