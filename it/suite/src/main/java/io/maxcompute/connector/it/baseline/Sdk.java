package io.maxcompute.connector.it.baseline;

import com.aliyun.odps.Odps;
import com.aliyun.odps.Partition;
import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.TunnelException;
import java.io.IOException;
import java.util.Objects;

/** Sessions of the vendor's SDK, with its defaults, on the emulator that the environment names. */
public final class Sdk {
  private static final String PROJECT = variable("MAXCOMPUTE_PROJECT");

  private Sdk() {}

  public static TableTunnel.DownloadSession download(String table) throws IOException {
    try {
      return new TableTunnel(odps()).createDownloadSession(PROJECT, table);
    } catch (TunnelException e) {
      throw new IOException(e);
    }
  }

  public static TableTunnel.UploadSession overwrite(String table) throws IOException {
    try {
      return new TableTunnel(odps()).createUploadSession(PROJECT, table, true);
    } catch (TunnelException e) {
      throw new IOException(e);
    }
  }

  /**
   * Lists the partitions and opens a session on each, with one request apiece. Returns the rows.
   */
  public static long planOneAtATime(String table) throws TunnelException {
    Odps odps = odps();
    TableTunnel tunnel = new TableTunnel(odps);
    // Otherwise the SDK asks for it again before each session.
    tunnel.setEndpoint(odps.getEndpoint().replaceFirst("/api$", ""));
    long rows = 0;
    for (Partition partition : odps.tables().get(table).getPartitions()) {
      rows +=
          tunnel
              .createDownloadSession(PROJECT, table, partition.getPartitionSpec())
              .getRecordCount();
    }
    return rows;
  }

  private static Odps odps() {
    Odps odps =
        new Odps(
            new AliyunAccount(
                variable("ALIBABA_CLOUD_ACCESS_KEY_ID"),
                variable("ALIBABA_CLOUD_ACCESS_KEY_SECRET")));
    odps.setEndpoint(variable("MAXCOMPUTE_ENDPOINT"));
    odps.setDefaultProject(PROJECT);
    odps.getRestClient().disableDeprecatedLogger();
    return odps;
  }

  private static String variable(String name) {
    return Objects.requireNonNull(System.getenv(name), name);
  }
}
