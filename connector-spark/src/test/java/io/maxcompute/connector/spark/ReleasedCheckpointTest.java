package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.aliyun.odps.tunnel.TableTunnel;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Goes on from a checkpoint that the jar of 0.1.0 wrote on Spark 3.5, while it streamed table p
 * into t. Micro-batch 0 was partition a, and finished. Micro-batch 1 was partition b, and failed at
 * its commit.
 *
 * <p>The service chooses session ids and change times, so the copy gets those of this run.
 */
class ReleasedCheckpointTest extends StreamFixture {
  private static final String RECORDS = "maxcompute/36abc424-2862-4b6e-b80a-9742bd4e0b0b/";
  private static final String SESSION = "202701010130389f9e19ea1ee6de7365";
  private static final long CHANGE_TIME = 0x6b3701b8;

  private final VendorSdk sdk = new VendorSdk(emulator);
  private TableTunnel.UploadSession pending;

  @BeforeEach
  void restoreTheServiceAndTheFiles() throws Exception {
    addFinishedPartition("a", 1, 2);
    addFinishedPartition("b", 3, 3);
    addFinishedPartition("c", 4, 4);
    insert("t", "", 1, 2);
    pending = sdk.upload("t", List.of(List.of(3L, "before the upgrade")));

    Path released = Path.of(getClass().getResource("/released/0.1.0").toURI());
    try (Stream<Path> files = Files.walk(released)) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(file, checkpoint.resolve(released.relativize(file)));
      }
    }
    replace(RECORDS + "1.sessions", SESSION, pending.getId());
    for (String file : List.of("sources/0/partitions/1", "sources/0/partitions/2")) {
      for (String ds : List.of("a", "b")) {
        replace(file, ds + bytesOf(CHANGE_TIME), ds + bytesOf(sdk.changeTime("p", "ds=" + ds)));
      }
    }
  }

  private static String bytesOf(long value) {
    return new String(
        ByteBuffer.allocate(Long.BYTES).putLong(value).array(), StandardCharsets.ISO_8859_1);
  }

  private void replace(String name, String old, String now) throws IOException {
    Path file = checkpoint.resolve(name);
    Files.writeString(
        file,
        Files.readString(file, StandardCharsets.ISO_8859_1).replace(old, now),
        StandardCharsets.ISO_8859_1);
  }

  private void resume() throws Exception {
    drain(sink(source().load("p").drop("ds"), "t"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void publishesThePendingSessionOnceAndGoesOn(boolean committedUnseen) throws Exception {
    if (committedUnseen) {
      pending.commit();
    }

    resume();

    assertThat(stored("t"))
        .containsExactlyInAnyOrder("1,v1", "2,v2", "3,before the upgrade", "4,v4");
  }

  @Test
  void refusesALaterVersionAndDamagedFiles() throws Exception {
    Files.write(checkpoint.resolve(RECORDS + "1.sessions"), new byte[] {9});
    assertFailure(this::resume).contains("micro-batch 1", "format version 9");
    Files.write(checkpoint.resolve("sources/0/partitions/2"), new byte[] {1, 0});
    assertFailure(this::resume).contains("damaged");
    replace("offsets/1", "\"version\":1", "\"version\":9");
    assertFailure(this::resume).contains("a later release");

    assertThat(storedIds("t")).containsExactly(1L, 2L);
  }
}
