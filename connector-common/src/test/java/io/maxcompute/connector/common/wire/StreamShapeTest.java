package io.maxcompute.connector.common.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.tunnel.io.Checksum;
import com.google.protobuf.CodedOutputStream;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Unusual but valid streams, and what the codecs promise about batches and memory. */
class StreamShapeTest {
  private static final List<Column> COLUMNS =
      McType.parse("struct<id:bigint,v:string,a:array<boolean>>").fields();
  private static final Sample SAMPLE = new RandomSamples(new Random(5)).sample(COLUMNS, 50);

  @Test
  void noRowsGiveTheEmptyRecordStream() throws IOException {
    assertThat(new Sample(COLUMNS, List.of()).encode(WireFormat.RECORD, Compression.NONE, 1))
        .asHexString()
        .isEqualToIgnoringCase("f0ffff7f00f8ffff7f00");
  }

  @Test
  void metricsInTheTrailerAreCheckedAndSkipped() throws IOException {
    Sample empty = new Sample(COLUMNS, List.of());
    Checksum crc = new Checksum();
    crc.update(1);
    crc.update("{}".getBytes(UTF_8), 0, 2);
    assertThat(
            empty.decode(
                WireFormat.RECORD, Compression.NONE, trailerWithMetrics((int) crc.getValue())))
        .isEmpty();
    assertThatThrownBy(
            () -> empty.decode(WireFormat.RECORD, Compression.NONE, trailerWithMetrics(1)))
        .hasMessageContaining("metrics");
  }

  private static byte[] trailerWithMetrics(int crc) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    CodedOutputStream out = CodedOutputStream.newInstance(body);
    out.writeSInt64(33_554_430, 0);
    out.writeString(1, "{}");
    out.writeUInt32(33_554_176, crc);
    out.writeUInt32(33_554_431, 0);
    out.flush();
    return body.toByteArray();
  }

  @Test
  void lz4FramesMayCarryChecksumsAndFollowEachOther() throws IOException {
    byte[] plain = SAMPLE.encode(WireFormat.RECORD, Compression.NONE, 50);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (byte[] part :
        List.of(Arrays.copyOf(plain, 99), Arrays.copyOfRange(plain, 99, plain.length))) {
      try (OutputStream frame =
          new LZ4FrameOutputStream(
              body,
              BLOCKSIZE.SIZE_1MB,
              part.length,
              Bits.BLOCK_INDEPENDENCE,
              Bits.BLOCK_CHECKSUM,
              Bits.CONTENT_CHECKSUM,
              Bits.CONTENT_SIZE)) {
        frame.write(part);
      }
      body.write(HexFormat.of().parseHex("502a4d180100000000"));
    }
    assertThat(SAMPLE.decode(WireFormat.RECORD, Compression.LZ4, body.toByteArray()))
        .isEqualTo(SAMPLE.rows());
  }

  @Test
  void anUnknownContentEncodingIsNamed() {
    assertThatThrownBy(
            () ->
                BatchDecoder.open(WireFormat.RECORD, "br", InputStream.nullInputStream(), COLUMNS))
        .hasMessageContaining("'br'");
  }

  @Test
  void oneBatchAndOneScratchServeEveryEncodingByteByByte() throws IOException {
    Batch batch = new Batch(COLUMNS);
    Vector elements = batch.column(2).element();
    DecodeBuffers buffers = new DecodeBuffers();
    for (Compression compression : Compression.values()) {
      for (WireFormat format : WireFormat.values()) {
        InputStream trickle =
            new ByteArrayInputStream(SAMPLE.encode(format, compression, 20)) {
              @Override
              public synchronized int read(byte[] into, int offset, int length) {
                return super.read(into, offset, Math.min(length, 1));
              }

              @Override
              public int readNBytes(byte[] into, int offset, int length) {
                return Math.max(0, super.read(into, offset, length));
              }
            };
        List<List<Object>> rows = new ArrayList<>();
        try (BatchDecoder decoder =
            BatchDecoder.open(
                format, format.contentEncoding(compression), trickle, COLUMNS, buffers)) {
          while (decoder.next(batch)) {
            rows.addAll(Sample.rowsOf(batch));
          }
        }
        assertThat(rows).isEqualTo(SAMPLE.rows());
        assertThat(batch.rowCount()).isZero();
      }
    }
    assertThat(batch.column(2).element()).isSameAs(elements);
  }

  @ParameterizedTest
  @EnumSource(WireFormat.class)
  void encodersThatShareScratchDoNotMixTheirRows(WireFormat format) throws IOException {
    EncodeBuffers shared = new EncodeBuffers();
    List<ByteArrayOutputStream> bodies =
        List.of(new ByteArrayOutputStream(), new ByteArrayOutputStream());
    List<BlockEncoder> encoders =
        bodies.stream().map(body -> new BlockEncoder(format, COLUMNS, body, shared)).toList();
    BatchBuilder builder = new BatchBuilder(COLUMNS, 100);
    for (int id = 0; id < 6; id++) {
      builder.column(0).writeLong(id);
      builder.endRow();
      encoders.get(id % 2).write(builder.batch());
      builder.reset();
    }
    for (int i = 0; i < 2; i++) {
      encoders.get(i).finish();
      assertThat(SAMPLE.decode(format, Compression.LZ4, bodies.get(i).toByteArray()))
          .extracting(row -> row.get(0))
          .containsExactly((long) i, i + 2L, i + 4L);
    }
  }

  @Test
  void recordBatchesAreBoundedByRows() throws IOException {
    Sample many = new Sample(COLUMNS, Collections.nCopies(8192, Arrays.asList(1L, null, null)));
    Batch batch = new Batch(COLUMNS);
    List<Integer> sizes = new ArrayList<>();
    try (BatchDecoder decoder =
        BatchDecoder.open(
            WireFormat.RECORD,
            "x-lz4-frame",
            new ByteArrayInputStream(many.spool(WireFormat.RECORD, 8192)),
            COLUMNS)) {
      while (decoder.next(batch)) {
        sizes.add(batch.rowCount());
      }
    }
    assertThat(sizes).containsExactly(4096, 4096);
  }

  @ParameterizedTest
  @EnumSource(WireFormat.class)
  void hugeValuesThatMoveBetweenColumnsDoNotPileUp(WireFormat format) throws IOException {
    List<Column> columns =
        IntStream.range(0, 8).mapToObj(i -> new Column("c" + i, McType.STRING)).toList();
    ByteBuffer huge = ByteBuffer.allocate(8 << 20);
    Sample wide =
        new Sample(
            columns,
            IntStream.range(0, 8)
                .mapToObj(
                    row ->
                        IntStream.range(0, 8)
                            .<Object>mapToObj(i -> i == row ? huge : null)
                            .toList())
                .toList());
    Batch batch = new Batch(columns);
    int rows = 0;
    try (BatchDecoder decoder =
        BatchDecoder.open(
            format,
            format.contentEncoding(Compression.LZ4),
            new ByteArrayInputStream(wide.spool(format, 1)),
            columns)) {
      for (; decoder.next(batch); rows++) {
        assertThat(batch.column(rows).length(0)).isEqualTo(8 << 20);
        assertThat(batch.retainedBytes()).isBetween(batch.sizeInBytes() - 1000, 26L << 20);
      }
    }
    assertThat(rows).isEqualTo(8);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "map<string,array<decimal(38,18)>>|true",
        "datetime|true",
        "array<timestamp>|false",
        "struct<t:timestamp_ntz>|false",
        "decimal|false",
        "decimal(39,0)|false",
        "geography|false"
      })
  void arrowIsTrustedOnlyWithWhatItCarriesExactly(String type, boolean carried) {
    assertThat(WireFormat.arrowCanCarry(List.of(new Column("c", McType.parse(type)))))
        .isEqualTo(carried);
  }
}
