package io.maxcompute.connector.it.benchmark;

import com.aliyun.odps.tunnel.TunnelException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.service.DownloadSession;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.it.baseline.Sdk;
import io.maxcompute.connector.it.remote.Server;
import java.io.IOException;
import java.util.Map;

/** Serves {@link Direct}. */
public final class DirectMain implements Direct {
  private final MaxCompute service = MaxCompute.connect(Settings.of(Map.of()));

  public static void main(String[] args) throws IOException {
    Server.serve(Direct.class, new DirectMain());
  }

  @Override
  public long drain(String table) {
    byte[] buffer = new byte[256 << 10];
    return service
        .http()
        .sendOnce(
            request(open(table)),
            reply -> {
              long bytes = 0;
              for (int read = 0; read >= 0; read = reply.body().read(buffer)) {
                bytes += read;
              }
              return bytes;
            });
  }

  @Override
  public long[] decode(String table) {
    DownloadSession session = open(table);
    Batch batch = new Batch(session.columns());
    return service
        .http()
        .sendOnce(
            request(session),
            reply -> {
              long rows = 0;
              try (BatchDecoder decoder =
                  BatchDecoder.open(WireFormat.ARROW, null, reply.body(), session.columns())) {
                while (decoder.next(batch)) {
                  rows += batch.rowCount();
                }
              }
              return new long[] {reply.bytesRead(), rows};
            });
  }

  @Override
  public long planWithSdk(String table) {
    try {
      return Sdk.planOneAtATime(table);
    } catch (TunnelException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void upsertWithSdk(String table, long rows) {
    try {
      Sdk.upsert(table, rows, 2);
    } catch (TunnelException | IOException e) {
      throw new IllegalStateException(e);
    }
  }

  private DownloadSession open(String table) {
    return service.downloads().open(TablePartition.of(TableId.parse(table, service.settings())));
  }

  private static Call request(DownloadSession session) {
    return ((DownloadSource.OverTunnel) session.source())
        .call("read " + session.source(), "GET")
        .flag("data")
        .flag("arrow")
        .param("downloadid", session.id())
        .param("rowrange", "(0," + session.rows() + ")");
  }
}
