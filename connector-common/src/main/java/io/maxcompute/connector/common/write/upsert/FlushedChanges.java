package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.write.block.EncodedRows;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The shares of one flush, and a copy of their changes. The chunks are read from the spool one by
 * one, and only once. The spool is freed after the last.
 */
public final class FlushedChanges implements Iterator<ChangeChunk> {
  private record Part(String share, int number, byte[] header, EncodedRows rows) {}

  private final List<UpsertShare> shares = new ArrayList<>();
  private final Deque<Part> parts = new ArrayDeque<>();
  private final Runnable release;
  private @Nullable InputStream reading;
  private long bytesLeft;
  private int chunks;

  FlushedChanges(
      UpsertSpec spec,
      Collection<PartitionUpload> uploads,
      SessionSharing sharing,
      Runnable release) {
    this.release = release;
    for (PartitionUpload upload : uploads) {
      UpsertShare share = upload.share(sharing);
      shares.add(share);
      int number = 0;
      for (EncodedRows rows : upload.changes()) {
        byte[] header =
            new ChangesHeader(
                    spec.table().columns(),
                    Columns.names(spec.updated()),
                    spec.sequence() == null ? -1 : spec.table().columns().indexOf(spec.sequence()),
                    rows.format(),
                    rows.rows())
                .toBytes();
        parts.add(new Part(share.name(), number++, header, rows));
        chunks += (int) ((header.length + rows.bytes() - 1) / ChangeChunk.MOST_BYTES) + 1;
      }
    }
  }

  public List<UpsertShare> shares() {
    return shares;
  }

  /** How many chunks there are in all. */
  public int chunks() {
    return chunks;
  }

  @Override
  public boolean hasNext() {
    return !parts.isEmpty();
  }

  @Override
  public ChangeChunk next() {
    Part part = parts.element();
    try {
      if (reading == null) {
        reading =
            new SequenceInputStream(new ByteArrayInputStream(part.header()), part.rows().open());
        bytesLeft = part.header().length + part.rows().bytes();
      }
      byte[] bytes = reading.readNBytes(ChangeChunk.MOST_BYTES);
      bytesLeft -= bytes.length;
      if (bytesLeft == 0) {
        reading = null;
        parts.remove();
      }
      if (parts.isEmpty()) {
        release.run();
      }
      return new ChangeChunk(part.share(), part.number(), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
