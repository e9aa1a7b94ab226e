package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.common.MaxComputeException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Objects;
import java.util.zip.CRC32C;

/** A file under its partial name, which only one process can have open. */
final class PartFile extends OutputStream {
  /** What a file held at some point. It is stored. */
  record Content(long bytes, int checksum) {}

  private final FileChannel channel;
  private final CRC32C checksum = new CRC32C();
  private long size;

  PartFile(Path finalName) throws IOException {
    Path partial = partialName(finalName);
    Files.createDirectories(Objects.requireNonNull(partial.getParent()));
    channel =
        FileChannel.open(
            partial,
            StandardOpenOption.CREATE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            LinkOption.NOFOLLOW_LINKS);
    boolean locked;
    try {
      locked = channel.tryLock() != null;
    } catch (OverlappingFileLockException heldHere) {
      locked = false;
    }
    if (!locked) {
      channel.close();
      throw new MaxComputeException(
          "Cannot write "
              + finalName
              + ": another download is writing it. Wait for that, or choose another path.");
    }
  }

  static Path partialName(Path finalName) {
    return finalName.resolveSibling(finalName.getFileName() + Host.PARTIAL_SUFFIX);
  }

  /** Truncates the file to this content. Returns false if the file does not start with it. */
  boolean continueAfter(Content kept) throws IOException {
    checksum.reset();
    channel.position(0);
    ByteBuffer buffer = ByteBuffer.allocate((int) Math.min(1 << 17, kept.bytes()));
    for (size = 0; size < kept.bytes(); size += buffer.limit()) {
      if (channel.read(buffer.clear().limit((int) Math.min(buffer.capacity(), kept.bytes() - size)))
          < 0) {
        return false;
      }
      checksum.update(buffer.flip());
    }
    channel.truncate(size);
    return content().equals(kept);
  }

  Content content() {
    return new Content(size, (int) checksum.getValue());
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (ByteBuffer rest = ByteBuffer.wrap(bytes, offset, length); rest.hasRemaining(); ) {
      channel.write(rest);
    }
    checksum.update(bytes, offset, length);
    size += length;
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
