package io.maxcompute.connector.flink.sink;

import static io.maxcompute.connector.flink.StoredBytes.TARGET_V1;
import static io.maxcompute.connector.flink.StoredBytes.checkLatest;
import static io.maxcompute.connector.flink.StoredBytes.part;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.commit.BlockReceipt;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredCommittableTest {
  private static final TablePartition TARGET =
      new TablePartition(new TableId("p", "s", "t"), PartitionSpec.parse("ds=a"));
  private static final UploadSession SESSION = new UploadSession(TARGET, "u");
  private static final PendingSession PENDING =
      new PendingSession(SESSION, List.of(new BlockReceipt(1, 2, 3, "f")), 0);

  private static final String SESSION_V1 = TARGET_V1 + "000175";
  private static final String PENDING_V1 =
      SESSION_V1 + "00000001" + "00000001" + "0000000000000002" + "0000000000000003" + "000166";
  private static final String NO_BYTES = "0000000000000000";

  /** Writes the parts' current versions, and also reads their first ones. */
  private static void check(Committable value, String kind, String current, String first) {
    checkLatest(Committable.SERIALIZER, value, "01" + kind + current);
    assertThat(Committable.SERIALIZER.deserialize(1, HexFormat.of().parseHex("01" + kind + first)))
        .isEqualTo(value);
  }

  @Test
  void anAppend() {
    check(
        new Committable.Append(PENDING),
        "0006617070656e64",
        part("02" + PENDING_V1 + NO_BYTES),
        part("01" + PENDING_V1));
  }

  @Test
  void anUpsert() {
    String session = SESSION_V1 + "0000000000000003";
    check(
        new Committable.Upsert(new PendingUpsert(TARGET, "u", 3, 0)),
        "0006757073657274",
        part("02" + session + NO_BYTES),
        part("01" + session));
  }

  @Test
  void aPartOfABatch() {
    String handle =
        "0006534841524544"
            + "00000001"
            + SESSION_V1
            + "00000002"
            + "00000008"
            + "0000000000000009"
            + "00";
    String uploads = "00000001" + "00000001" + PENDING_V1;
    check(
        new Committable.BatchResult(
            new WriteHandle(
                WriteHandle.Route.SHARED,
                List.of(SESSION),
                2,
                BlockLayout.oneBlockEach(8),
                9,
                false,
                WriteHandle.NOT_RECORDED),
            TaskResult.ofUploads(1, List.of(PENDING), List.of())),
        "000470617274",
        part("02" + handle + "ffffffffffffffff" + "00000001" + NO_BYTES)
            + part("02" + uploads + NO_BYTES + "00000000".repeat(3) + "00"),
        part("01" + handle) + part("01" + uploads + "00000000" + "00"));
  }
}
