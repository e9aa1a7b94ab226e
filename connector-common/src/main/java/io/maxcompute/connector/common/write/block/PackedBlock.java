package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.Transcoder;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.route.InlineRows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;

/** The inline rows of several tasks as one block. They are merged while they are sent. */
public record PackedBlock(List<Column> columns, List<InlineRows> parts) implements Block {
  @Override
  public WireFormat format() {
    return parts.get(0).format();
  }

  @Override
  public long rows() {
    return parts.stream().mapToLong(InlineRows::rows).sum();
  }

  @Override
  public long bytes() {
    return parts.stream().mapToLong(part -> part.body().length).sum();
  }

  @Override
  public void writeTo(OutputStream out, WireFormat wireFormat, Compression compression)
      throws IOException {
    List<InputStream> bodies =
        parts.stream().<InputStream>map(part -> new ByteArrayInputStream(part.body())).toList();
    Transcoder.merge(bodies, format(), columns, wireFormat, compression, out);
  }
}
