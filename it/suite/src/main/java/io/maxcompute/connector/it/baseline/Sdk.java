package io.maxcompute.connector.it.baseline;

import com.aliyun.odps.Odps;
import com.aliyun.odps.Partition;
import com.aliyun.odps.account.AliyunAccount;
import com.aliyun.odps.credentials.Credentials;
import com.aliyun.odps.credentials.StaticCredentialProvider;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.storage.MaxStorageClient;
import com.aliyun.odps.storage.read.TableReadSession;
import com.aliyun.odps.storage.settings.SplitOptions;
import com.aliyun.odps.table.TableIdentifier;
import com.aliyun.odps.table.arrow.ArrowReader;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.TunnelException;
import com.aliyun.odps.tunnel.streams.UpsertStream;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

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

  /** The whole table through the Storage API, with one request. */
  public static ArrowReader readStorage(String table) {
    TableReadSession session =
        MaxStorageClient.builder()
            .endpoint(variable("MAXCOMPUTE_ENDPOINT"))
            .project(PROJECT)
            .quota("pay-as-you-go")
            .credentialsProvider(
                new StaticCredentialProvider(
                    new Credentials(
                        variable("ALIBABA_CLOUD_ACCESS_KEY_ID"),
                        variable("ALIBABA_CLOUD_ACCESS_KEY_SECRET"),
                        null)))
            .build()
            .createTableReadSessionBuilder(TableIdentifier.of(PROJECT, table))
            .withSplitOptions(
                SplitOptions.newBuilder().withSplitRowCount(Integer.MAX_VALUE).build())
            .build();
    return session.createReaderBuilder(session.getSplits().get(0)).build();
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

  /** Each thread has its own range of keys, and its own stream into one session. */
  public static void upsert(String table, long rows, int threads)
      throws TunnelException, IOException {
    try (TableTunnel.UpsertSession session =
        new TableTunnel(odps()).buildUpsertSession(PROJECT, table).build()) {
      IntStream.range(0, threads)
          .mapToObj(
              i ->
                  CompletableFuture.runAsync(
                      () -> upsert(session, rows * i / threads, rows * (i + 1) / threads),
                      task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      session.commit(false);
    }
  }

  private static void upsert(TableTunnel.UpsertSession session, long from, long to) {
    try (UpsertStream stream = session.buildUpsertStream().build()) {
      Record row = session.newRecord();
      for (long id = from; id < to; id++) {
        row.set(0, id);
        row.set(1, id * 7);
        row.set(2, Long.toString(id * 2654435761L).repeat(6));
        stream.upsert(row);
      }
      stream.flush();
    } catch (TunnelException | IOException e) {
      throw new IllegalStateException(e);
    }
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
