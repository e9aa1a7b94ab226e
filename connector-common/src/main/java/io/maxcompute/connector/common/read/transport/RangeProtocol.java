package io.maxcompute.connector.common.read.transport;

import io.maxcompute.connector.common.http.Reply;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.wire.DecodeBuffers;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.function.Supplier;

/** How one reader asks for ranges of rows, and decodes them. */
interface RangeProtocol {
  /** A request that any thread may send. */
  Supplier<Reply> request(RowRange range, long start, long end, List<Column> columns);

  BatchDecoder decoder(Reply reply, InputStream body, List<Column> columns, DecodeBuffers buffers)
      throws IOException;

  /** Notes that a batch has arrived. */
  default void worked() {}

  /**
   * Whether the failure has made it ask in another way, so that requests under way are of no use.
   * It throws if no further try can help.
   */
  boolean adaptsTo(ServiceException failure, RowRange range);
}
