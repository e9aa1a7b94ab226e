package io.maxcompute.connector.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.HexFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Files as the first release stored them, which every later one must go on from. */
class StoredCheckpointTest extends StreamFixture {
  private static final String QUERY_ID = "7c1f3d1e-0000-4000-8000-000000000001";
  private static final String OFFSET = "{\"version\":1,\"partitions\":1}";

  /** Partition ds=a, taken with two rows. */
  private static final String PARTITIONS =
      "01000000010100026473000161ffffffffffffffff0000000000000002";

  /** One session on demo.t, with a block of two rows. */
  private static final String SESSIONS =
      "0100000001003701000464656d6f000000017400000e73746f7265642d73657373696f"
          + "6e0000000100000000000000000000000200000000000000000000";

  @BeforeEach
  void storeAnUnfinishedFirstBatch() throws IOException {
    addFinishedPartition("a", 1, 2);
    addFinishedPartition("b", 3, 3);
    store("metadata", ("{\"id\":\"" + QUERY_ID + "\"}").getBytes(UTF_8));
    storeOffset(OFFSET);
    store("sources/0/partitions/1", HexFormat.of().parseHex(PARTITIONS));
    store("maxcompute/" + QUERY_ID + "/0.sessions", HexFormat.of().parseHex(SESSIONS));
  }

  private void store(String name, byte[] content) throws IOException {
    Files.createDirectories(checkpoint.resolve(name).getParent());
    Files.write(checkpoint.resolve(name), content);
  }

  private void storeOffset(String offset) throws IOException {
    store(
        "offsets/0",
        ("v1\n{\"batchWatermarkMs\":0,\"batchTimestampMs\":0,\"conf\":{}}\n" + offset)
            .getBytes(UTF_8));
  }

  private void resume() throws Exception {
    drain(sink(source().load("p").drop("ds"), "t"));
  }

  @Test
  void goesOnFromVersionOne() throws Exception {
    assertFailure(this::resume).contains("stored-session", "demo.t", "2 rows");

    store("maxcompute/" + QUERY_ID + "/0.published", new byte[] {1});
    resume();

    assertThat(storedIds("t")).containsExactly(3L);
  }

  @Test
  void refusesALaterVersionAndDamagedFiles() throws Exception {
    store("maxcompute/" + QUERY_ID + "/0.sessions", new byte[] {2});
    assertFailure(this::resume).contains("micro-batch 0", "format version 2");

    store("sources/0/partitions/1", new byte[] {1, 0});
    assertFailure(this::resume).contains("damaged");

    storeOffset(OFFSET.replace("\"version\":1", "\"version\":2"));
    assertFailure(this::resume).contains("a later release");
    assertThat(stored("t")).isEmpty();
  }
}
