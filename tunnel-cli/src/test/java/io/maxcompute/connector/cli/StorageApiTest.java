package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.store.StorageBehaviour.Refusal;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class StorageApiTest extends CommandTest {
  private static final String QUOTA = " -o storage.quota=pay-as-you-go";

  @BeforeEach
  void createDeltaTable() {
    emulator.sql(
        "CREATE TABLE keyed (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) PARTITIONED BY (ds STRING) TBLPROPERTIES ('transactional'='true')");
    emulator.insert("keyed", "ds=a", List.of(row(1, "x"), row(2, "y"), row(3, "z")));
    emulator.insert("keyed", "ds=b", List.of(row(4, "w")));
    emulator.behaviour().storage().blockRows(1).blocksPerSplit(2);
  }

  @Test
  void aDeltaTableIsDownloadedAndUnloadedWithoutSql() throws IOException {
    assertThat(succeeds("download keyed out.csv" + QUOTA).err())
        .contains("through Storage API, which is billed", "total lines: 4");
    assertThat(List.of(read("out/out.a.csv"), read("out/out.b.csv")))
        .containsExactly("1,x\n2,y\n3,z\n", "4,w\n");
    assertThat(succeeds("download keyed/ds=a - -limit 2" + QUOTA).out()).isEqualTo("1,x\n2,y\n");

    succeeds("unload keyed all -t 3 -o scan.split-size=1MB" + QUOTA);
    StringBuilder unloaded = new StringBuilder();
    for (String file : list("all")) {
      unloaded.append(read("all/" + file));
    }
    assertThat(unloaded.toString()).isEqualTo("1,x,a\n2,y,a\n3,z,a\n4,w,b\n");
    assertThat(emulator.requests(Operation.SUBMIT_SQL, Operation.CREATE_DOWNLOAD)).isEmpty();
  }

  @Test
  void aDownloadOfSplitsWithoutAFixedOrderResumesFromTheStart() throws IOException {
    // The first two requests count the rows.
    on(Operation.READ_STORAGE).nth(4).inject(Fault.error(403, "NoPermission"));
    fails("download keyed/ds=a out" + QUOTA);
    emulator.insert("keyed", "ds=a", List.of(row(1, "new")));

    succeeds("resume");

    assertThat(read("out")).isEqualTo("1,new\n2,y\n3,z\n");
  }

  @Test
  void aRefusalIsSaidAndTunnelIsUsed() {
    emulator.insert("t", List.of(row(1, "a")));
    emulator.behaviour().storage().refusal(Refusal.SWITCHED_OFF);

    Result result = succeeds("download t -" + QUOTA);

    assertThat(result.out()).isEqualTo("1,a\n");
    assertThat(result.err()).containsOnlyOnce("through Tunnel (not the Storage API: HTTP 403");
  }
}
