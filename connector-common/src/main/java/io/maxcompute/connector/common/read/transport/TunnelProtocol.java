package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import io.maxcompute.connector.common.wire.WireFormat;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tunnel's downloads. They fall back from Arrow to records if the server does not support Arrow.
 */
final class TunnelProtocol implements RangeProtocol {
  private static final Logger LOG = LoggerFactory.getLogger(TunnelProtocol.class);
  private static final int LONGEST_COLUMN_LIST = 4000;

  private final MaxCompute service;
  private WireFormat format;
  private boolean arrowWorks;
  private int garbledArrowReplies;

  TunnelProtocol(MaxCompute service, WireFormat format) {
    this.service = service;
    this.format = format;
  }

  @Override
  public Supplier<Reply> request(RowRange range, long start, long end, List<Column> columns) {
    String names = String.join(",", Columns.names(columns));
    // Servers limit the length of a URL, and no list means every column.
    String listed = range.wholeRows() && names.length() > LONGEST_COLUMN_LIST ? null : names;
    DownloadSource.OverTunnel source = (DownloadSource.OverTunnel) range.source();
    WireFormat asked = format;
    return () ->
        service
            .downloads()
            .read("read " + range, source, range.sessionId(), start, end - start, listed, asked);
  }

  @Override
  public BatchDecoder decoder(
      Reply reply, InputStream body, List<Column> columns, DecodeBuffers buffers)
      throws IOException {
    return BatchDecoder.open(format, reply.header("Content-Encoding"), body, columns, buffers);
  }

  @Override
  public void worked() {
    arrowWorks |= format == WireFormat.ARROW;
  }

  @Override
  public boolean adaptsTo(ServiceException failure, RowRange range) {
    if (format != WireFormat.ARROW || arrowWorks || !refusesArrow(failure)) {
      return false;
    }
    LOG.info("Reading records instead of Arrow. {}", failure.getMessage());
    format = WireFormat.RECORD;
    return true;
  }

  /** A server that does not know the Arrow flag ignores it, and its records look corrupt. */
  private boolean refusesArrow(ServiceException failure) {
    garbledArrowReplies += failure.kind() == Failure.GARBLED ? 1 : 0;
    return FormatChoice.fallsBack(service.settings(), failure)
        || (garbledArrowReplies >= 2
            && service.settings().get(Options.FORMAT) == Options.Format.AUTO);
  }
}
