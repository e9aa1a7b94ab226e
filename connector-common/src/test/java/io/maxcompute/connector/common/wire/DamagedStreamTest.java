package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.aliyun.odps.tunnel.io.ArrowHttpOutputStream;
import com.sun.management.ThreadMXBean;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.McType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Damage gives an error, never other rows, a runtime exception or a huge allocation. */
class DamagedStreamTest {
  private static final Sample SAMPLE =
      new RandomSamples(new Random(3))
          .sample(
              McType.parse(
                      "struct<a:bigint,b:string,c:decimal(20,2),d:map<string,array<int>>,e:struct<x:boolean>>")
                  .fields(),
              6);

  static Stream<Arguments> encodings() {
    return Stream.of(WireFormat.values())
        .flatMap(
            format ->
                Stream.of(Compression.values())
                    .map(compression -> Arguments.of(format, compression)));
  }

  private static byte[] body(WireFormat format, Compression compression) throws IOException {
    return format == WireFormat.ARROW
        ? VendorArrow.write(SAMPLE, compression, 3, 200)
        : VendorRecords.write(SAMPLE, compression);
  }

  @ParameterizedTest
  @MethodSource("encodings")
  void aCutAtAnyByteIsAnErrorAfterOnlyTrueRows(WireFormat format, Compression compression)
      throws IOException {
    byte[] body = body(format, compression);
    for (int length = 0; length < body.length; length++) {
      List<List<Object>> rows = new ArrayList<>();
      InputStream cut = new ByteArrayInputStream(body, 0, length);
      assertThat(catchThrowable(() -> SAMPLE.decodeInto(rows, format, compression, cut)))
          .as("cut at %d", length)
          .isInstanceOf(CorruptStreamException.class);
      assertThat(rows).isEqualTo(SAMPLE.rows().subList(0, rows.size()));
    }
  }

  @ParameterizedTest
  @MethodSource("encodings")
  void aChangedByteIsAnErrorOrChangesNothing(WireFormat format, Compression compression)
      throws IOException {
    byte[] body = body(format, compression);
    Random random = new Random(11);
    int refused = 0;
    for (int at = 0; at < body.length; at++) {
      byte[] damaged = body.clone();
      damaged[at] ^=
          (byte) (random.nextBoolean() ? 1 << random.nextInt(8) : random.nextInt(1, 256));
      List<List<Object>> rows = new ArrayList<>();
      Throwable failure = failureOf(rows, format, compression, damaged);
      assertThat(rows)
          .as("byte %d", at)
          .isEqualTo(failure == null ? SAMPLE.rows() : SAMPLE.rows().subList(0, rows.size()));
      refused += failure == null ? 0 : 1;
    }
    assertThat(refused).isGreaterThan(body.length * 9 / 10);
  }

  @ParameterizedTest
  @MethodSource("encodings")
  void bytesAfterTheEndAreAnError(WireFormat format, Compression compression) throws IOException {
    byte[] body = body(format, compression);
    assertThatThrownBy(
            () -> SAMPLE.decode(format, compression, Arrays.copyOf(body, body.length + 1)))
        .isInstanceOf(CorruptStreamException.class);
  }

  @ParameterizedTest
  @MethodSource("encodings")
  void aFailureOfTheConnectionPassesThrough(WireFormat format, Compression compression)
      throws IOException {
    byte[] body = body(format, compression);
    IOException reset = new EOFException("connection reset");
    InputStream broken =
        new InputStream() {
          @Override
          public int read() throws IOException {
            throw reset;
          }
        };
    for (int length : new int[] {0, 3, body.length / 2, body.length}) {
      InputStream in = new SequenceInputStream(new ByteArrayInputStream(body, 0, length), broken);
      assertThatThrownBy(() -> SAMPLE.decodeInto(new ArrayList<>(), format, compression, in))
          .isSameAs(reset);
    }
  }

  @Test
  void wrongArrowOffsetsUnderRightChecksumsStayInBounds() throws IOException {
    byte[] framed = SAMPLE.encode(WireFormat.ARROW, Compression.NONE, 6);
    byte[] payload = Arrays.copyOfRange(framed, 4, framed.length - 4);
    int refused = 0;
    for (int at = 0; at < payload.length; at++) {
      for (int value : new int[] {0x7F, 0xFF, payload[at] + 1}) {
        byte[] damaged = payload.clone();
        damaged[at] = (byte) value;
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        try (ArrowHttpOutputStream out = new ArrowHttpOutputStream(body, 4096)) {
          out.write(ByteBuffer.wrap(damaged));
        }
        refused +=
            failureOf(new ArrayList<>(), WireFormat.ARROW, Compression.NONE, body.toByteArray())
                    == null
                ? 0
                : 1;
      }
    }
    assertThat(refused).isGreaterThan(payload.length);
  }

  @ParameterizedTest
  @CsvSource({
    "RECORD, 12ffffff7f41", // a string of 256 MB
    "RECORD, 22ffffff0f00", // a map of 32 million keys
    "ARROW, 3fffffff41414141" // a chunk of 1 GB
  })
  void aHugeDeclaredLengthAllocatesLittle(WireFormat format, String hex) {
    assertThat(failureOf(new ArrayList<>(), format, Compression.NONE, HexFormat.of().parseHex(hex)))
        .isNotNull();
  }

  @Test
  void recordsBeforeACutAreHandedOut() throws IOException {
    byte[] fiveRows =
        VendorRecords.write(
            new Sample(SAMPLE.columns(), SAMPLE.rows().subList(0, 5)), Compression.NONE);
    byte[] body = body(WireFormat.RECORD, Compression.NONE);
    List<List<Object>> rows = new ArrayList<>();
    assertThat(
            failureOf(
                rows,
                WireFormat.RECORD,
                Compression.NONE,
                Arrays.copyOf(body, Arrays.mismatch(fiveRows, body) + 1)))
        .hasMessageContaining("ends early");
    assertThat(rows).isEqualTo(SAMPLE.rows().subList(0, 5));
  }

  @ParameterizedTest
  @EnumSource(WireFormat.class)
  void moreColumnsThanAskedForAreAnError(WireFormat format) throws IOException {
    byte[] body = body(format, Compression.NONE);
    Sample narrower = new Sample(SAMPLE.columns().subList(0, 2), List.of());
    assertThatThrownBy(() -> narrower.decode(format, Compression.NONE, body))
        .isInstanceOf(CorruptStreamException.class)
        .hasMessageContaining("column");
  }

  /** Null if the body decodes. Any failure must be a corruption, found with little memory. */
  private static Throwable failureOf(
      List<List<Object>> rows, WireFormat format, Compression compression, byte[] body) {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();
    Throwable failure =
        catchThrowable(
            () -> SAMPLE.decodeInto(rows, format, compression, new ByteArrayInputStream(body)));
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(16 << 20);
    if (failure != null) {
      assertThat(failure).isInstanceOf(CorruptStreamException.class);
    }
    return failure;
  }
}
