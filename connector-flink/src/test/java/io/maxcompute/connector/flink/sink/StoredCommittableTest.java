package io.maxcompute.connector.flink.sink;

import static io.maxcompute.connector.flink.StoredBytes.TARGET_V1;
import static io.maxcompute.connector.flink.StoredBytes.checkVersionOne;
import static io.maxcompute.connector.flink.StoredBytes.part;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.upsert.PendingUpsert;
import io.maxcompute.connector.common.write.BlockReceipt;
import io.maxcompute.connector.common.write.PendingSession;
import io.maxcompute.connector.common.write.TaskResult;
import io.maxcompute.connector.common.write.WriteHandle;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredCommittableTest {
  private static final TablePartition TARGET =
      new TablePartition(new TableId("p", "s", "t"), PartitionSpec.parse("ds=a"));
  private static final UploadSession SESSION = new UploadSession(TARGET, "u");
  private static final PendingSession PENDING =
      new PendingSession(SESSION, List.of(new BlockReceipt(1, 2, 3, "f")));

  private static final String SESSION_V1 = TARGET_V1 + "000175";
  private static final String PENDING_V1 =
      SESSION_V1 + "00000001" + "00000001" + "0000000000000002" + "0000000000000003" + "000166";

  @Test
  void anAppend() {
    checkVersionOne(
        Committable.SERIALIZER,
        new Committable.Append(PENDING),
        "01" + "0006617070656e64" + part("01" + PENDING_V1));
  }

  @Test
  void anUpsert() {
    checkVersionOne(
        Committable.SERIALIZER,
        new Committable.Upsert(new PendingUpsert(TARGET, "u", 3)),
        "01" + "0006757073657274" + part("01" + SESSION_V1 + "0000000000000003"));
  }

  @Test
  void aPartOfABatchWithEitherVersionOfItsHandle() {
    String handle =
        "0006534841524544"
            + "00000001"
            + SESSION_V1
            + "00000002"
            + "00000008"
            + "0000000000000009"
            + "00";
    String start = "01" + "000470617274";
    String result = part("01" + "00000001" + "00000001" + PENDING_V1 + "00000000" + "00");
    Committable committable =
        new Committable.Part(
            new WriteHandle(
                WriteHandle.Route.SHARED,
                List.of(SESSION),
                2,
                8,
                9,
                false,
                WriteHandle.NOT_RECORDED),
            new TaskResult(1, List.of(PENDING), List.of(), false));

    checkVersionOne(
        Committable.SERIALIZER,
        committable,
        start + part("02" + handle + "ffffffffffffffff") + result);
    assertThat(
            Committable.SERIALIZER.deserialize(
                1, HexFormat.of().parseHex(start + part("01" + handle) + result)))
        .isEqualTo(committable);
  }
}
