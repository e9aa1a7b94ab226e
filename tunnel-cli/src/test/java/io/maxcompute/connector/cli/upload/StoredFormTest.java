package io.maxcompute.connector.cli.upload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.cli.history.History;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.write.route.TaskResult;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** History that the first version wrote stays readable. */
class StoredFormTest {
  @Test
  void inputs() {
    byte[] stored =
        HexFormat.of().parseHex("01" + "00000001" + "00022f61" + "0000000000000018" + "0000002a");
    List<Inputs.Fingerprint> fingerprints = List.of(new Inputs.Fingerprint("/a", 24, 42));
    assertThat(Inputs.fromBytes(stored)).isEqualTo(fingerprints);
    assertThat(Inputs.toBytes(fingerprints)).isEqualTo(stored);
  }

  @Test
  void upserts(@TempDir Path root) throws IOException {
    List<PendingUpsert> sessions =
        List.of(new PendingUpsert(TablePartition.of(new TableId("p", null, "t")), "id", 3, 0));
    byte[] pending =
        HexFormat.of().parseHex("01" + "0001700000000174" + "00" + "00026964" + "0000000000000003");
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "01"
                    + "00000001"
                    + "%04x".formatted(pending.length)
                    + HexFormat.of().formatHex(pending));
    try (Session session = new History(root, notice -> {}).create(Map.of())) {
      session.write("upserts", stored);
      assertThat(new UploadState(session).upserts()).contains(sessions);
    }
  }

  @Test
  void sentBlock(@TempDir Path root) throws IOException {
    byte[] stored =
        HexFormat.of()
            .parseHex(
                "01"
                    + "0000000000000002"
                    + "0000000e"
                    + "01"
                    + "00000003"
                    + "00000000"
                    + "00000000"
                    + "00");
    try (Session session = new History(root, notice -> {}).create(Map.of())) {
      session.write("sent_3", stored);
      assertThat(new UploadState(session).sent(3))
          .contains(new UploadState.SentBlock(TaskResult.ofUploads(3, List.of(), List.of()), 2));
      session.write("sent_3", Arrays.copyOf(stored, 20));
      assertThatThrownBy(() -> new UploadState(session).sent(3)).hasMessageContaining("damaged");
    }
  }
}
