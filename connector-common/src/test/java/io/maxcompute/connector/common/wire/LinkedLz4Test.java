package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LinkedLz4Test {
  private static final HexFormat HEX = HexFormat.of();

  /** The output of {@code lz4 -BD -B128}: linked blocks of 128 bytes, and a content checksum. */
  private static final byte[] REFERENCE_FRAME =
      HEX.parseHex(
          """
          04224d1844405e37000000f00b726f772030206f6620746865206c696e6b6564206672616d653b1a
          001f311a00061f321a00061f331a00061a341a0050206672616d170000000268001f351a00061f36
          1a00060fb6002e5065642066721900000022616d82001f336800061f341a00060fb6002c506e6b65
          64201900000024667282001f316800061f321a00060fb6002a506c696e6b65080000806420667261
          6d653b000000007e91b7f4
          """
              .replace("\n", ""));

  private static final byte[] TAIL = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};

  private final ByteArrayOutputStream frame = new ByteArrayOutputStream();

  @Test
  void readsWhatTheReferenceEncoderWrites() throws IOException {
    assertThat(decode(REFERENCE_FRAME))
        .asString()
        .isEqualTo(
            IntStream.range(0, 20)
                .mapToObj(i -> "row " + i % 7 + " of the linked frame;")
                .collect(Collectors.joining()));
  }

  @Test
  void noDamagedByteGoesUnnoticed() {
    for (int i = 0; i < REFERENCE_FRAME.length; i++) {
      byte[] damaged = REFERENCE_FRAME.clone();
      damaged[i] ^= (byte) 0xFF;
      assertThatThrownBy(() -> decode(damaged), "byte %d", i)
          .isInstanceOf(CorruptStreamException.class);
    }
  }

  /** The sizes lie around each point at which a literal count takes one more byte. */
  @ParameterizedTest
  @ValueSource(ints = {4, 14, 15, 16, 269, 270, 271, 65_535, 65_536, 200_000})
  void aMatchReachesAsFarBackAsTheFormatAllows(int size) throws IOException {
    byte[] earlier = new byte[size];
    new Random(size).nextBytes(earlier);
    int distance = Math.min(size, 65_535);
    begin();
    for (int at = 0; at < size; at += 30_000) {
      block(Arrays.copyOfRange(earlier, at, Math.min(size, at + 30_000)), Lz4Input.STORED_BLOCK);
    }
    endWithMatch(distance);
    ByteBuffer expected = ByteBuffer.allocate(size + 4 + TAIL.length);
    expected.put(earlier).put(earlier, size - distance, 4).put(TAIL);
    assertThat(decode(frame.toByteArray())).isEqualTo(expected.array());
  }

  @Test
  void aMatchCannotReachIntoAnEarlierFrame() {
    frame.writeBytes(REFERENCE_FRAME);
    begin();
    endWithMatch(4);
    assertThatThrownBy(() -> decode(frame.toByteArray())).hasMessageContaining("malformed");
  }

  private void begin() {
    frame.writeBytes(HEX.parseHex("04224d184040c0"));
  }

  /** Adds a block of four bytes from that far back and then the tail, and the end mark. */
  private void endWithMatch(int distance) {
    ByteBuffer block = ByteBuffer.allocate(4 + TAIL.length).order(ByteOrder.LITTLE_ENDIAN);
    block.put((byte) 0).putShort((short) distance).put((byte) (TAIL.length << 4)).put(TAIL);
    block(block.array(), 0);
    block(new byte[0], 0);
  }

  private void block(byte[] content, int flag) {
    frame.writeBytes(
        ByteBuffer.allocate(4)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(content.length | flag)
            .array());
    frame.writeBytes(content);
  }

  private static byte[] decode(byte[] frames) throws IOException {
    return new Lz4Input(new ByteArrayInputStream(frames), new DecodeBuffers()).readAllBytes();
  }
}
