package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.history.Session;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a task's files under their partial names, and records how far it has got. */
final class FileOutput implements Output {
  private static final long BYTES_PER_CHECKPOINT = 64 << 20;
  private static final PartFile.Content NOTHING = new PartFile.Content(0, 0);

  private final Session session;
  private final int index;
  private final IntFunction<Path> names;
  private final long maxFileBytes;
  private final int streamLevel;
  private final byte[] opening;
  private final List<PartFile.Content> finished = new ArrayList<>();
  private final long rowsKept;
  private long rows;
  private long checkpointAt;
  private @Nullable PartFile file;
  private @Nullable OutputStream out;

  /** The last point that a later run can go on from. */
  private Checkpoint consistent = Checkpoint.START;

  /**
   * @param opening what each file starts with
   * @param streamLevel of gzip over each whole file, or zero to store the chunks as they come
   */
  FileOutput(
      Session session,
      int index,
      IntFunction<Path> names,
      long maxFileBytes,
      int streamLevel,
      byte[] opening)
      throws IOException {
    this.session = session;
    this.index = index;
    this.names = names;
    this.maxFileBytes = maxFileBytes;
    this.streamLevel = streamLevel;
    this.opening = opening;
    Checkpoint earlier = Checkpoint.load(session, index);
    if (reopen(earlier)) {
      consistent = earlier;
    } else {
      finished.clear();
    }
    rowsKept = consistent.rows();
    rows = rowsKept;
  }

  @Override
  public long rowsKept() {
    return rowsKept;
  }

  @Override
  public void write(byte[] text, int length, long count) throws IOException {
    // Deflate makes incompressible text a little larger, so some room is kept for that.
    long needed = streamLevel == 0 ? length : length + length / 500 + 64L;
    if (file != null && needed > maxFileBytes - file.content().bytes()) {
      endFile();
    }
    OutputStream open = out == null ? beginFile() : out;
    open.write(text, 0, length);
    open.flush();
    rows += count;
    if (streamLevel == 0) {
      PartFile.Content content = Objects.requireNonNull(file).content();
      consistent =
          new Checkpoint(rows, Stream.concat(finished.stream(), Stream.of(content)).toList(), true);
      if (content.bytes() - checkpointAt >= BYTES_PER_CHECKPOINT) {
        consistent.save(session, index);
        checkpointAt = content.bytes();
      }
    }
  }

  @Override
  public void finish() throws IOException {
    if (file == null && finished.isEmpty()) {
      beginFile();
    }
    if (file != null) {
      endFile();
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
      consistent.save(session, index);
    }
  }

  /** False if a file is not as the checkpoint knew it, so that the task must start again. */
  private boolean reopen(Checkpoint earlier) throws IOException {
    for (PartFile.Content kept : earlier.parts()) {
      PartFile part = new PartFile(names.apply(finished.size() + 1));
      boolean intact = part.continueAfter(kept);
      if (intact && earlier.lastIsOpen() && finished.size() + 1 == earlier.parts().size()) {
        file = part;
        out = part;
        return true;
      }
      part.close();
      if (!intact) {
        return false;
      }
      finished.add(kept);
    }
    return true;
  }

  private OutputStream beginFile() throws IOException {
    PartFile part = new PartFile(names.apply(finished.size() + 1));
    file = part;
    part.continueAfter(NOTHING);
    OutputStream open = streamLevel == 0 ? part : Gzip.stream(part, streamLevel);
    out = open;
    checkpointAt = 0;
    open.write(opening);
    return open;
  }

  private void endFile() throws IOException {
    Objects.requireNonNull(out).close();
    finished.add(Objects.requireNonNull(file).content());
    file = null;
    out = null;
    consistent = new Checkpoint(rows, List.copyOf(finished), false);
    consistent.save(session, index);
  }
}
