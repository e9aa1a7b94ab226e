package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Compression;
import java.io.IOException;
import java.util.Arrays;

/** The record format. Every value of a batch that is accepted can be read. */
public final class RecordFuzzer {
  private static final Sample SAMPLE =
      Fuzzing.sample(
          "struct<a:tinyint,b:string,c:decimal(20,2),d:map<string,array<int>>,e:struct<x:boolean,y:float,z:double>,f:timestamp,g:array<struct<h:date>>>");
  private static final byte[] BODY = Fuzzing.encode(SAMPLE, WireFormat.RECORD, Compression.NONE);

  private RecordFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    byte[] body = Fuzzing.damage(BODY, input);
    boolean decoded =
        Fuzzing.decodes(() -> SAMPLE.decode(WireFormat.RECORD, Compression.NONE, body));
    assertThat(decoded || !Arrays.equals(body, BODY)).isTrue();
  }
}
