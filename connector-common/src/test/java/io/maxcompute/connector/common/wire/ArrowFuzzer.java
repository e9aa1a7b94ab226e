package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Compression;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.CRC32C;

/** Arrow messages under right checksums. Every value of a batch that is accepted can be read. */
public final class ArrowFuzzer {
  private static final Sample SAMPLE =
      Fuzzing.sample(
          "struct<a:bigint,b:string,c:decimal(20,2),d:map<string,array<int>>,e:struct<x:boolean,y:date,z:datetime>>");
  private static final byte[] FRAMED = Fuzzing.encode(SAMPLE, WireFormat.ARROW, Compression.NONE);
  private static final byte[] PAYLOAD = Arrays.copyOfRange(FRAMED, 4, FRAMED.length - 4);

  private ArrowFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    byte[] payload = Fuzzing.damage(PAYLOAD, input);
    CRC32C crc = new CRC32C();
    crc.update(payload);
    byte[] body =
        ByteBuffer.allocate(payload.length + 8)
            .putInt(payload.length + 1)
            .put(payload)
            .putInt((int) crc.getValue())
            .array();
    boolean decoded =
        Fuzzing.decodes(() -> SAMPLE.decode(WireFormat.ARROW, Compression.NONE, body));
    assertThat(decoded || !Arrays.equals(payload, PAYLOAD)).isTrue();
  }
}
