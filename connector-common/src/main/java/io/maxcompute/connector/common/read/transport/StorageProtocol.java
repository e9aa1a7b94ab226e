package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.StorageReads;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.ArrowStreamDecoder;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;

/** Ranges of a Storage API session that is read by rows. */
record StorageProtocol(StorageReads storage) implements RangeProtocol {
  @Override
  public Supplier<Reply> request(RowRange range, long start, long end, List<Column> columns) {
    return () ->
        storage.readRows(
            "read " + range,
            (DownloadSource.Storage) range.source(),
            range.sessionId(),
            start,
            end - start);
  }

  @Override
  public BatchDecoder decoder(
      Reply reply, InputStream body, List<Column> columns, DecodeBuffers buffers) {
    return new ArrowStreamDecoder(body, buffers);
  }

  @Override
  public boolean adaptsTo(ServiceException failure, RowRange range) {
    storage.checkAlive((DownloadSource.Storage) range.source(), range.sessionId(), failure);
    return false;
  }
}
