package io.maxcompute.connector.cli.upload;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.maxcompute.connector.cli.format.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;

/** Refuses Parquet and ORC by their content, since Hive and Flink give files no extension. */
final class ColumnarFiles {
  private static final int TAIL_BYTES = 4;

  private ColumnarFiles() {}

  /** {@code head} is the start of the input. */
  static void refuse(Inputs.Input input, byte[] head) throws IOException {
    String start = new String(head, 0, Math.min(head.length, TAIL_BYTES), ISO_8859_1);
    String mark = start.equals("PAR1") ? start : start.startsWith("ORC") ? "ORC" : null;
    if (mark != null && isConfirmed(input, head, mark)) {
      throw new BadInputException(
          "Cannot upload %s: it is %s file, and only text and gzip are read. Load it with Spark, as in spark.read.%s(path).writeTo(table).append(); see docs/spark.md."
              .formatted(
                  input.name(),
                  mark.equals("ORC") ? "an ORC" : "a Parquet",
                  mark.equals("ORC") ? "orc" : "parquet"));
    }
  }

  /**
   * A text file may start with the same letters, so this also looks for a zero byte and the mark at
   * the end.
   */
  private static boolean isConfirmed(Inputs.Input input, byte[] head, String mark)
      throws IOException {
    if (new String(head, ISO_8859_1).indexOf(0) < 0) {
      return false;
    }
    if (input.path() == null || input.size() < 0) {
      return true;
    }
    try (SeekableByteChannel file = Files.newByteChannel(input.path())) {
      InputStream in =
          Channels.newInputStream(file.position(Math.max(0, input.size() - TAIL_BYTES)));
      return new String(in.readNBytes(TAIL_BYTES), ISO_8859_1).startsWith(mark);
    }
  }
}
