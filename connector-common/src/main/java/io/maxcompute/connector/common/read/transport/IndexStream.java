package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.wire.ArrowStreamDecoder;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The batches of one of the Storage API's own splits. */
final class IndexStream implements AutoCloseable {
  final int index;
  private final Download download;
  private @Nullable BatchDecoder decoder;

  IndexStream(int index, Download download) {
    this.index = index;
    this.download = download;
  }

  /** False only after the end marker. */
  boolean next(Batch into, DecodeBuffers buffers) {
    if (decoder == null) {
      decoder = new ArrowStreamDecoder(download.body(), buffers);
    }
    try {
      return decoder.next(into);
    } catch (IOException e) {
      throw download.broken("split " + index + " broke off", e);
    }
  }

  @Override
  public void close() {
    download.close();
  }
}
