package io.maxcompute.connector.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Streams that Arrow's own writer made: two batches of three rows, with the columns v, extra and
 * id.
 */
class ArrowStreamDecoderTest {
  static final List<Column> COLUMNS =
      List.of(new Column("ID", McType.BIGINT), new Column("v", McType.STRING));
  private static final String LONG = "ab".repeat(60);
  private static final List<List<Object>> ROWS =
      LongStream.range(0, 6).mapToObj(id -> List.<Object>of(id, LONG + id)).toList();

  static byte[] stream(CodecType codec) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (BufferAllocator allocator = new RootAllocator()) {
      VarCharVector v = new VarCharVector("v", allocator);
      VarCharVector extra = new VarCharVector("extra", allocator);
      BigIntVector id = new BigIntVector("id", allocator);
      try (VectorSchemaRoot root = VectorSchemaRoot.of(v, extra, id);
          ArrowStreamWriter writer =
              new ArrowStreamWriter(
                  root,
                  null,
                  Channels.newChannel(bytes),
                  IpcOption.DEFAULT,
                  codec == CodecType.LZ4_FRAME
                      ? CommonsCompressionFactory.INSTANCE
                      : NoCompressionCodec.Factory.INSTANCE,
                  codec)) {
        for (int first = 0; first < 6; first += 3) {
          root.allocateNew();
          for (int i = 0; i < 3; i++) {
            id.setSafe(i, first + i);
            v.setSafe(i, (LONG + (first + i)).getBytes(UTF_8));
          }
          root.setRowCount(3);
          writer.writeBatch();
        }
      }
    }
    return bytes.toByteArray();
  }

  static void decode(byte[] bytes, List<Column> columns, List<List<Object>> into)
      throws IOException {
    Batch batch = new Batch(columns);
    try (BatchDecoder decoder =
        new ArrowStreamDecoder(new ByteArrayInputStream(bytes), new DecodeBuffers())) {
      while (decoder.next(batch)) {
        IntStream.range(0, batch.rowCount()).mapToObj(batch::row).forEach(into::add);
      }
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"NO_COMPRESSION", "LZ4_FRAME"})
  void columnsAreMatchedByNameAndType(CodecType codec) throws IOException {
    byte[] bytes = stream(codec);
    List<List<Object>> rows = new ArrayList<>();
    decode(bytes, COLUMNS, rows);

    assertThat(rows).isEqualTo(ROWS);
    assertThatThrownBy(() -> decode(bytes, List.of(new Column("id", McType.DOUBLE)), rows))
        .hasMessageContaining("id does not come as DOUBLE");
    assertThatThrownBy(() -> decode(bytes, List.of(new Column("w", McType.STRING)), rows))
        .hasMessageContaining("lacks the columns [w]");
  }

  @ParameterizedTest
  @EnumSource(names = {"NO_COMPRESSION", "LZ4_FRAME"})
  void aStreamThatEndsOrTurnsIntoAnErrorAtAnyByteFailsAndGivesNoWrongRow(CodecType codec)
      throws IOException {
    byte[] whole = stream(codec);
    for (String tail : List.of("", "{\n  \"Code\": \"InternalServerError\"\n}")) {
      for (int length = 0; length < whole.length + Math.min(1, tail.length()); length++) {
        byte[] cut = Arrays.copyOf(whole, length + tail.length());
        System.arraycopy(tail.getBytes(UTF_8), 0, cut, length, tail.length());
        List<List<Object>> rows = new ArrayList<>();

        assertThatThrownBy(() -> decode(cut, COLUMNS, rows))
            .isInstanceOf(CorruptStreamException.class);
        assertThat(rows).isEqualTo(ROWS.subList(0, rows.size()));
      }
    }
  }

  /**
   * Without a checksum, a value may change. A length or an offset must not lead outside the bytes.
   */
  @ParameterizedTest
  @EnumSource(names = {"NO_COMPRESSION", "LZ4_FRAME"})
  void aChangedByteNeverChangesTheNumberOfRowsUnnoticed(CodecType codec) throws IOException {
    byte[] whole = stream(codec);
    for (int at = 0; at < whole.length; at++) {
      byte[] changed = whole.clone();
      changed[at] ^= (byte) 0xFF;
      List<List<Object>> rows = new ArrayList<>();

      Throwable failure = catchThrowable(() -> decode(changed, COLUMNS, rows));
      assertThat(failure == null ? rows.size() == 6 : failure instanceof CorruptStreamException)
          .as("byte %s: %s", at, failure)
          .isTrue();
    }
  }
}
