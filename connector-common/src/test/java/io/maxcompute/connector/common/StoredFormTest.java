package io.maxcompute.connector.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.commit.BlockReceipt;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.read.TakenPartitions;
import io.maxcompute.connector.common.read.split.IndexedSplit;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.read.split.UnopenedPartition;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.StoredSize;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.route.BlockLayout;
import io.maxcompute.connector.common.write.route.InlineRows;
import io.maxcompute.connector.common.write.route.TaskResult;
import io.maxcompute.connector.common.write.route.WriteHandle;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The hexadecimal texts are what users have in checkpoints. Add versions; never edit one. */
class StoredFormTest {
  private static final PartitionSpec DS = PartitionSpec.parse("ds=a");
  private static final TablePartition TARGET = new TablePartition(new TableId("p", "s", "t"), DS);
  private static final UploadSession SESSION = new UploadSession(TARGET, "u");
  private static final PendingSession PENDING =
      new PendingSession(SESSION, List.of(new BlockReceipt(1, 2, 3, "f")), 5);

  private static final String DS_V1 = "01" + "00026473" + "000161";
  private static final String TARGET_V1 = "000170" + "000173" + "000174" + DS_V1;
  private static final String SESSION_V1 = TARGET_V1 + "000175";
  private static final String PENDING_V1 =
      SESSION_V1 + "00000001" + "00000001" + "0000000000000002" + "0000000000000003" + "000166";
  private static final String RANGE_V1 =
      "000164" + "0000000000000001" + "0000000100000000" + "0000000000000008" + "01";
  private static final PendingUpsert UPSERT = new PendingUpsert(TARGET, "id", 3, 6);
  private static final String HANDLE_V1 =
      "0006535441474544"
          + "00000001"
          + SESSION_V1
          + "00000002"
          + "00000008"
          + "0000000000000009"
          + "01";

  @Test
  void splits() {
    check(
        new UnopenedPartition(TARGET, new StoredSize(1, 2), 3),
        "02" + "00" + TARGET_V1 + "0000000000000001" + "0000000000000002" + "0000000000000003",
        ReadSplit::toBytes,
        ReadSplit::fromBytes);
    check(
        new RowRange(new DownloadSource.Table(TARGET), "d", 1, 1L << 32, 8, true),
        "01" + "00" + TARGET_V1 + RANGE_V1,
        ReadSplit::toBytes,
        ReadSplit::fromBytes);
    check(
        new RowRange(new DownloadSource.Result(new Instance("p", "i")), "d", 1, 1L << 32, 8, true),
        "01" + "01" + "000170" + "000169" + RANGE_V1,
        ReadSplit::toBytes,
        ReadSplit::fromBytes);
  }

  @Test
  void splitsOfTheStorageApi() {
    DownloadSource.Storage source = new DownloadSource.Storage(TARGET, "r");
    String stored = "02" + TARGET_V1 + "000172";
    check(
        new RowRange(source, "d", 1, 1L << 32, 8, true),
        "03" + stored + RANGE_V1,
        ReadSplit::toBytes,
        ReadSplit::fromBytes);
    check(
        new IndexedSplit(source, "d", 1, 2, 3, true, 4, 5, 6, 7),
        "04"
            + stored
            + "000164"
            + "00000001"
            + "00000002"
            + "0000000000000003"
            + "01"
            + "0000000000000004"
            + "0000000000000005"
            + "0000000000000006"
            + "0000000000000007",
        ReadSplit::toBytes,
        ReadSplit::fromBytes);
  }

  @Test
  void partitionsOfAStream() {
    String taken = "00000001" + DS_V1 + "0000000000000005" + "0000000000000006";
    check(
        TakenPartitions.NONE.plus(List.of(new TakenPartitions.Taken(DS, 5, 6, Transport.STORAGE))),
        "02" + taken + "000753544f52414745" + "00000000" + "0000000000000000",
        TakenPartitions::toBytes,
        TakenPartitions::fromBytes);
    assertThat(TakenPartitions.fromBytes(HexFormat.of().parseHex("01" + taken)).recent())
        .containsExactly(new TakenPartitions.Taken(DS, 5, 6, null));
  }

  @Test
  void writes() {
    String pending = PENDING_V1 + "0000000000000005";
    String upsert =
        "000170000173000174" + DS_V1 + "00026964" + "0000000000000003" + "0000000000000006";
    check(PENDING, "02" + pending, PendingSession::toBytes, PendingSession::fromBytes);
    check(UPSERT, "02" + upsert, PendingUpsert::toBytes, PendingUpsert::fromBytes);
    check(
        new TaskResult(
            7,
            List.of(PENDING),
            List.of(UPSERT),
            List.of(DS),
            List.of(new InlineRows(WireFormat.ARROW, 2, new byte[] {1, 2})),
            false),
        "02"
            + "00000007"
            + "00000001"
            + pending
            + "00000001"
            + upsert
            + "00000001"
            + DS_V1
            + "00000001"
            + "00054152524f57"
            + "0000000000000002"
            + "000000020102"
            + "00",
        TaskResult::toBytes,
        TaskResult::fromBytes);
    check(
        new WriteHandle(
            WriteHandle.Route.STAGED, List.of(SESSION), 2, new BlockLayout(8, 4, 100), 9, true, 10),
        "02" + HANDLE_V1 + "000000000000000a" + "00000004" + "0000000000000064",
        WriteHandle::toBytes,
        WriteHandle::fromBytes);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ffffffff", "7fffffff"})
  void aDamagedLengthIsReportedAsDamage(String length) {
    String inline = "00000001" + "00054152524f57" + "0000000000000002" + length;
    byte[] result = HexFormat.of().parseHex("02" + "00000007" + "00000000".repeat(3) + inline);

    assertThatThrownBy(() -> TaskResult.fromBytes(result)).hasMessageContaining("damaged");
  }

  @Test
  void writesOfVersionOneOpen() {
    PendingSession pending = new PendingSession(SESSION, PENDING.blocks(), 0);
    assertThat(PendingSession.fromBytes(HexFormat.of().parseHex("01" + PENDING_V1)))
        .isEqualTo(pending);
    assertThat(
            PendingUpsert.fromBytes(
                HexFormat.of()
                    .parseHex("01000170000173000174010002647300016100026964" + "0000000000000003")))
        .isEqualTo(new PendingUpsert(TARGET, "id", 3, 0));
    assertThat(
            TaskResult.fromBytes(
                HexFormat.of()
                    .parseHex(
                        "01" + "00000007" + "00000001" + PENDING_V1 + "00000001" + DS_V1 + "00")))
        .isEqualTo(TaskResult.ofUploads(7, List.of(pending), List.of(DS)));
    assertThat(WriteHandle.fromBytes(HexFormat.of().parseHex("01" + HANDLE_V1)))
        .isEqualTo(
            new WriteHandle(
                WriteHandle.Route.STAGED,
                List.of(SESSION),
                2,
                BlockLayout.oneBlockEach(8),
                9,
                true,
                WriteHandle.NOT_RECORDED));
  }

  private static <T> void check(
      T value, String hex, Function<T, byte[]> write, Function<byte[], T> read) {
    assertThat(read.apply(HexFormat.of().parseHex(hex))).isEqualTo(value);
    assertThat(HexFormat.of().formatHex(write.apply(value))).isEqualTo(hex);
    for (String damaged : List.of(hex + "00", hex.substring(0, hex.length() - 2))) {
      assertThatThrownBy(() -> read.apply(HexFormat.of().parseHex(damaged)))
          .hasMessageContaining("damaged");
    }
    assertThatThrownBy(() -> read.apply(HexFormat.of().parseHex("7f" + hex.substring(2))))
        .hasMessageContaining("version 127");
  }
}
