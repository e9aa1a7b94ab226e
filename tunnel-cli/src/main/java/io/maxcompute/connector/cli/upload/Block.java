package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.format.FileLayout;
import io.maxcompute.connector.cli.format.Following;
import io.maxcompute.connector.cli.run.Workers;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Whole records that are sent, and sent again, as one. Small files share a block. */
final class Block implements Closeable {
  /**
   * The records of one input.
   *
   * @param file where they are, or null if they were copied because the input is not seekable
   * @param following what comes after them in the input
   */
  record Piece(
      String name,
      @Nullable Path file,
      long start,
      long end,
      long firstLine,
      FileLayout layout,
      Following following) {}

  /** Parsing a record takes several times its size, so a block with a larger one runs alone. */
  private static final long LARGE_RECORD = Runtime.getRuntime().maxMemory() / 128;

  /** From zero. Users see {@link #number}. */
  final int index;

  final List<Piece> pieces = new ArrayList<>();
  long longestRecord;
  private final Path temporaryDirectory;
  private @Nullable FileChannel copy;
  private @Nullable OutputStream copying;

  Block(int index, Path temporaryDirectory) {
    this.index = index;
    this.temporaryDirectory = temporaryDirectory;
  }

  int number() {
    return index + 1;
  }

  /** The end of a progress line, in the words that odpscmd uses. */
  String describe(long discarded) {
    return "block id: " + number() + (discarded > 0 ? " [bad " + discarded + "]" : "");
  }

  /** Runs the task on a worker and then closes this block. Returns false if no worker took it. */
  boolean startOn(Workers workers, Workers.Task task) throws IOException {
    Workers.Task closing =
        () -> {
          try (this) {
            task.run();
          }
        };
    boolean started =
        longestRecord > LARGE_RECORD ? workers.startAlone(closing) : workers.start(closing);
    if (!started) {
      close();
    }
    return started;
  }

  long bytes() {
    return pieces.stream().mapToLong(piece -> piece.end() - piece.start()).sum();
  }

  OutputStream copying() throws IOException {
    if (copying == null) {
      copy =
          FileChannel.open(
              Files.createTempFile(temporaryDirectory, "tunnel-", ".block"),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE);
      copying = new BufferedOutputStream(Channels.newOutputStream(copy), 1 << 16);
    }
    return copying;
  }

  InputStream open(Piece piece) throws IOException {
    if (copying != null) {
      copying.flush();
    }
    FileChannel channel =
        piece.file() == null ? Objects.requireNonNull(copy) : FileChannel.open(piece.file());
    return new InputStream() {
      private long position = piece.start();

      @Override
      public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
      }

      @Override
      public int read(byte[] into, int offset, int length) throws IOException {
        if (position == piece.end()) {
          return -1;
        }
        int read =
            channel.read(
                ByteBuffer.wrap(into, offset, (int) Math.min(length, piece.end() - position)),
                position);
        if (read < 0) {
          throw new BadInputException(
              piece.name()
                  + " became shorter while it was read. Upload it again once it is complete.");
        }
        position += read;
        return read;
      }

      @Override
      public void close() throws IOException {
        if (piece.file() != null) {
          channel.close();
        }
      }
    };
  }

  @Override
  public void close() throws IOException {
    if (copy != null) {
      copy.close();
    }
  }
}
