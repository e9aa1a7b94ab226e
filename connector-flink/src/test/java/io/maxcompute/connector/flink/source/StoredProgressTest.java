package io.maxcompute.connector.flink.source;

import static io.maxcompute.connector.flink.StoredBytes.TARGET_V1;
import static io.maxcompute.connector.flink.StoredBytes.checkLatest;
import static io.maxcompute.connector.flink.StoredBytes.checkReads;
import static io.maxcompute.connector.flink.StoredBytes.part;

import io.maxcompute.connector.common.read.TakenPartitions;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import org.junit.jupiter.api.Test;

class StoredProgressTest {
  private static final PartitionSpec DS = PartitionSpec.parse("ds=a");
  private static final MaxComputeSplit STORED =
      new MaxComputeSplit(
          split(new DownloadSource.Table(new TablePartition(new TableId("p", "s", "t"), DS))),
          List.of());

  private static final String ROWS_V1 =
      "000164" + "0000000000000001" + "0000000100000000" + "0000000000000008" + "01";
  private static final String STORED_V1 = part("01" + "00" + TARGET_V1 + ROWS_V1) + "00000000";

  @Test
  void aRangeOfATable() {
    checkReads(MaxComputeSplit.SERIALIZER, STORED, "01" + STORED_V1);
    checkLatest(
        MaxComputeSplit.SERIALIZER, STORED.withWatermark(7), "02" + STORED_V1 + "0000000000000007");
  }

  @Test
  void aRangeOfAQuerysResult() {
    checkReads(
        MaxComputeSplit.SERIALIZER,
        new MaxComputeSplit(
            split(new DownloadSource.Result(new Instance("p", "i"))),
            List.of(new Column("n", McType.INT))),
        "01"
            + part("01" + "01" + "000170" + "000169" + ROWS_V1)
            + "00000001"
            + "00016e"
            + part("494e54"));
  }

  @Test
  void theEnumerator() {
    checkLatest(
        EnumeratorState.SERIALIZER,
        new EnumeratorState(
            false,
            List.of(),
            TakenPartitions.NONE.plus(List.of(new TakenPartitions.Taken(DS, 5, 6, Transport.SQL)))),
        "01"
            + "00"
            + "00000000"
            + part(
                "02"
                    + "00000001"
                    + "0100026473000161"
                    + "0000000000000005"
                    + "0000000000000006"
                    + "000353514c"
                    + "00000000"
                    + "0000000000000000"));
    checkReads(
        EnumeratorState.SERIALIZER,
        new EnumeratorState(
            false,
            List.of(STORED),
            TakenPartitions.NONE.plus(List.of(new TakenPartitions.Taken(DS, 5, 6, null)))),
        "01"
            + "00"
            + "00000001"
            + STORED_V1
            + part(
                "01" + "00000001" + "0100026473000161" + "0000000000000005" + "0000000000000006"));
  }

  private static ReadSplit split(DownloadSource source) {
    return new RowRange(source, "d", 1, 1L << 32, 8, true);
  }
}
