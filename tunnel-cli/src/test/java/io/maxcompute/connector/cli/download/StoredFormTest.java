package io.maxcompute.connector.cli.download;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.cli.history.History;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.DownloadSource;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** History that the first version wrote stays readable. */
class StoredFormTest {
  @Test
  void plan() {
    String column = "00000001" + "000161" + "0003494e54";
    String split =
        "01"
            + "01"
            + "000170"
            + "000169"
            + "000173"
            + "0000000000000002"
            + "0000000000000005"
            + "0000000000000004"
            + "01";
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "01" + column + column + "00000001" + "00022f6f" + "00000001" + "0024" + split);
    List<Column> columns = List.of(new Column("a", McType.INT));
    ReadSplit rows =
        new RowRange(new DownloadSource.Result(new Instance("p", "i")), "s", 2, 5, 4, true);
    Plan plan =
        new Plan(new Projection(columns, columns), List.of(new Plan.Task("/o", List.of(rows))));
    assertThat(Plan.fromBytes(stored)).isEqualTo(plan);
    assertThat(plan.toBytes()).isEqualTo(stored);
  }

  @Test
  void checkpoint(@TempDir Path root) throws IOException {
    try (Session session = new History(root, notice -> {}).create(Map.of())) {
      session.write(
          "lane_0",
          HexFormat.of()
              .parseHex(
                  "01" + "0000000000000007" + "00000001" + "0000000000000018" + "0000002a" + "01"));
      assertThat(Checkpoint.load(session, 0))
          .isEqualTo(new Checkpoint(7, List.of(new PartFile.Content(24, 42)), true));
    }
  }
}
