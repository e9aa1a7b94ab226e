package io.maxcompute.connector.common.wire;

import static io.maxcompute.connector.common.wire.CorruptStreamException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Decodes the standard Arrow stream of the Storage API, which has no checksum. A stream can end
 * early or turn into an error at any byte, so a batch is handed out only once the start of the next
 * message, or the end marker and the end of the body, have followed it.
 */
public final class ArrowStreamDecoder implements BatchDecoder {
  private static final Pattern ERROR_CODE =
      Pattern.compile("\"Code\"\\s*:\\s*\"([\\w.-]{1,100})\"");
  private static final int LONGEST_ERROR = 4096;

  private final InputStream in;
  private final DecodeBuffers buffers;
  private final byte[] prefix = new byte[8];
  private @Nullable List<ArrowSchema.Sent> schema;

  /** The length of the header that comes next; zero at the end. */
  private int nextHeader;

  /** Reads nothing yet. Columns that the batches lack are passed over. */
  public ArrowStreamDecoder(InputStream in, DecodeBuffers buffers) {
    this.in = in;
    this.buffers = buffers;
  }

  @Override
  public boolean next(Batch into) throws IOException {
    into.clear();
    if (schema == null) {
      readPrefix();
      require(nextHeader > 0, "it has no Arrow schema");
      buffers.header = SizedReads.exactly(in, buffers.header, nextHeader);
      schema = ArrowSchema.match(buffers.header, nextHeader, into.columns());
      readPrefix();
    }
    while (into.rowCount() == 0 && nextHeader > 0) {
      buffers.header = SizedReads.exactly(in, buffers.header, nextHeader);
      readBatch(ArrowHeader.parse(buffers.header, nextHeader), schema, into);
    }
    return into.rowCount() > 0;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  private void readBatch(ArrowHeader header, List<ArrowSchema.Sent> columns, Batch into)
      throws IOException {
    byte[] body = ArrowDecoder.reusableBody(into, header.bodyLength());
    if (header.isCompressed()) {
      buffers.payload = SizedReads.exactly(in, buffers.payload, header.bodyLength());
      body = header.decompress(buffers.payload, body, buffers);
    } else {
      body = SizedReads.exactly(in, body, header.bodyLength());
    }
    readPrefix();
    into.keepBody(body);
    require(header.rows() <= 8L * header.bodyLength(), "an Arrow batch has more rows than values");
    for (ArrowSchema.Sent column : columns) {
      if (column.position() < 0) {
        header.skip(column.nodes(), column.buffers());
      } else {
        require(
            ArrowDecoder.bind(into.column(column.position()), header, body) == header.rows(),
            "an Arrow column is not as long as its batch");
      }
    }
    header.requireAllTaken();
    into.setRowCount(header.rows());
  }

  private void readPrefix() throws IOException {
    int length = in.readNBytes(prefix, 0, prefix.length);
    if (length > 0 && prefix[0] == '{') {
      Matcher code =
          ERROR_CODE.matcher(
              new String(prefix, 0, length, UTF_8)
                  + new String(in.readNBytes(LONGEST_ERROR), UTF_8));
      throw new CorruptStreamException(
          "it turns into an error" + (code.find() ? ", " + code.group(1) : ""));
    }
    require(length == prefix.length, "it ends without Arrow's end marker");
    nextHeader = Bytes.getInt(prefix, 4);
    require(
        Bytes.getInt(prefix, 0) == ArrowDecoder.CONTINUATION
            && nextHeader >= 0
            && nextHeader <= ArrowDecoder.MAX_HEADER_BYTES,
        "an Arrow message does not begin where it should");
    require(nextHeader > 0 || in.read() < 0, "bytes follow its end");
  }
}
