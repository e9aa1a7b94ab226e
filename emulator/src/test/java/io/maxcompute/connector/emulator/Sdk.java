package io.maxcompute.connector.emulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.aliyun.odps.Instance;
import com.aliyun.odps.Odps;
import com.aliyun.odps.OdpsException;
import com.aliyun.odps.account.Account;
import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.commons.transport.Connection;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordReader;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.rest.RestClient;
import com.aliyun.odps.task.SQLTask;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.TableTunnel.DownloadSession;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.TunnelException;
import com.aliyun.odps.tunnel.io.CompressOption;
import com.aliyun.odps.tunnel.io.CompressOption.CompressAlgorithm;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/** The vendor's SDK, pointed at an emulator. */
final class Sdk {
  static final String PROJECT = Emulator.PROJECT;
  static final CompressOption RAW = compression(CompressAlgorithm.ODPS_RAW);
  static final Map<String, String> ALL_TYPES =
      Map.of(
          "odps.sql.type.system.odps2", "true",
          "odps.sql.decimal.odps2", "true",
          "odps.sql.type.json.enable", "true");

  final Odps odps;
  final TableTunnel tunnel;

  Sdk(Emulator emulator) {
    this(emulator.options());
  }

  Sdk(Map<String, String> options) {
    this(
        options.get("endpoint"),
        new AliyunAccount(options.get("access-key-id"), options.get("access-key-secret")));
  }

  Sdk(Emulator emulator, Account account) {
    this(emulator.endpoint(), account);
  }

  private Sdk(String endpoint, Account account) {
    odps = new Odps(account);
    odps.setEndpoint(endpoint);
    odps.setDefaultProject(PROJECT);
    odps.getRestClient().setRetryTimes(0);
    odps.getRestClient().disableDeprecatedLogger();
    tunnel =
        new TableTunnel(
            odps,
            com.aliyun.odps.tunnel.Configuration.builder(odps)
                // The only way to stop the SDK from waiting and retrying.
                .withRetryLogger(
                    new RestClient.RetryLogger() {
                      @Override
                      public void onRetryLog(Throwable error, long count, long wait) {
                        throw new IllegalStateException(error);
                      }
                    })
                .build());
    tunnel.getConfig().setSocketTimeout(20);
  }

  static CompressOption compression(CompressAlgorithm algorithm) {
    return new CompressOption(algorithm, 1, 0);
  }

  Instance sql(String sql) throws OdpsException {
    return sql(sql, ALL_TYPES);
  }

  Instance sql(String sql, Map<String, String> settings) throws OdpsException {
    Instance instance =
        SQLTask.run(odps, odps.getDefaultProject(), sql, new HashMap<>(settings), null);
    instance.waitForSuccess(10);
    return instance;
  }

  UploadSession upload(String table) throws TunnelException {
    return tunnel.createUploadSession(PROJECT, table);
  }

  DownloadSession download(String table) throws TunnelException {
    return tunnel.buildDownloadSession(PROJECT, table).build();
  }

  /** A signed request to Tunnel that the SDK's sessions would not make. */
  Connection connect(
      String method, String path, Map<String, String> params, Map<String, String> headers)
      throws IOException, OdpsException {
    return tunnel
        .getConfig()
        .newRestClient(PROJECT)
        .connect(
            "/projects/" + PROJECT + path, method, new HashMap<>(params), new HashMap<>(headers));
  }

  /** Returns the status. */
  int put(String path, Map<String, String> params, Map<String, String> headers, byte[] body)
      throws IOException, OdpsException {
    Map<String, String> sized = new HashMap<>(headers);
    sized.put("Content-Length", Integer.toString(body.length));
    Connection connection = connect("PUT", path, params, sized);
    try {
      connection.getOutputStream().write(body);
      return connection.getResponse().getStatus();
    } finally {
      connection.disconnect();
    }
  }

  /** Writes a block of rows that have only their first column set. */
  static void writeIds(UploadSession session, long block, long... ids)
      throws IOException, TunnelException {
    try (RecordWriter writer = session.openRecordWriter(block, RAW)) {
      for (long id : ids) {
        Record record = session.newRecord();
        record.set(0, id);
        writer.write(record);
      }
    }
  }

  static List<List<Object>> drain(RecordReader reader) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (reader) {
      for (Record record = reader.read(); record != null; record = reader.read()) {
        rows.add(Arrays.asList(record.toArray()));
      }
    }
    return rows;
  }

  static List<List<Object>> ids(long... ids) {
    return LongStream.of(ids).mapToObj(id -> List.<Object>of(id)).toList();
  }

  /** The body of a GET to the API, for what the SDK has no method for. */
  String get(String path, Map<String, String> params) throws OdpsException {
    return new String(
        odps.getRestClient()
            .request("/projects/" + PROJECT + path, "GET", new HashMap<>(params), null, null)
            .getBody(),
        UTF_8);
  }
}
