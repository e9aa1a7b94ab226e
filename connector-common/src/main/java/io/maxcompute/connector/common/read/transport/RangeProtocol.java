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
   * Returns whether it has changed its format because of the failure. Requests under way must then
   * be dropped. It throws if no retry can help.
   */
  boolean adaptsTo(ServiceException failure, RowRange range);
}
