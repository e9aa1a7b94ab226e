package io.maxcompute.connector.flink.source;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.MemoryBudget;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.Feed;
import io.maxcompute.connector.flink.FlinkTest;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class LookupRowsTest extends FlinkTest {
  private static final int[] BY_V_AND_ID = {1, 0};
  private final MemoryBudget budget = new MemoryBudget(8 << 20);

  private LookupRows load(int[] key) {
    Settings settings = Settings.of(emulator.options()).with(Options.TABLE, "t");
    MaxCompute service = MaxCompute.connect(settings);
    return new LookupLoader(
            ScanSpec.of(settings, Relation.resolve(service), T, ZoneOffset.UTC), key, budget, true)
        .load(service);
  }

  @Test
  void findsEveryRowOfAKeyAndNoOtherInFewBytes() {
    emulator.generate("t", "", 40_000, id -> row(id / 2, "value " + id / 2));
    String large = "x".repeat(300_000);
    emulator.insert("t", List.of(row(-1, large), row(-2, null)));
    LookupRows.Keys keys = new LookupRows.Keys(T, BY_V_AND_ID);
    try (LookupRows rows = load(BY_V_AND_ID)) {
      for (long id = 0; id < 20_000; id++) {
        assertThat(rows.find(Feed.of(RowKind.INSERT, "value " + id, id), keys))
            .extracting(found -> found.getLong(0))
            .containsExactly(id, id);
        assertThat(rows.find(Feed.of(RowKind.INSERT, "value " + id, id + 1), keys)).isEmpty();
      }
      assertThat(rows.find(Feed.of(RowKind.INSERT, large, -1L), keys))
          .singleElement()
          .matches(found -> found.getString(1).toString().equals(large));
      assertThat(rows.bytes() - large.length()).isLessThan(80 * rows.rows());
    }
    assertThat(budget.tryReserve(budget.total())).isTrue();
  }

  @Test
  void keysWithTheSameHashStayApart() {
    Map<Integer, Long> byHash = new HashMap<>();
    RowDataSerializer binary = new RowDataSerializer(new BigIntType());
    Random random = new Random(1);
    Long twin = null;
    long id = 0;
    while (twin == null) {
      id = random.nextLong();
      twin = byHash.put(binary.toBinaryRow(GenericRowData.of(id)).hashCode(), id);
    }
    emulator.insert("t", List.of(row(id, "one"), row(twin, "other")));
    try (LookupRows rows = load(new int[] {0})) {
      assertThat(rows.find(GenericRowData.of(id), new LookupRows.Keys(T, new int[] {0})))
          .extracting(found -> found.getString(1).toString())
          .containsExactly("one");
    }
  }

  @Test
  void aTableWithTooManyRowsIsRefusedUnread() {
    emulator.generate("t", "", 100_000_000, id -> row(id, "v"));
    assertThatThrownBy(() -> load(BY_V_AND_ID))
        .hasMessageContainingAll(
            "demo.t", "100,000,000 rows need at least 4,578 MB", "may take 4 MB", "'partition'");
    assertThat(read("t")).isEmpty();
  }

  @Test
  void aTableOfLongValuesIsRefusedAtTheLimit() {
    emulator.generate("t", "", 20_000, id -> row(id, "v".repeat(1000)));
    assertThatThrownBy(() -> load(BY_V_AND_ID))
        .hasMessageContaining("20,000 rows need about 2")
        .matches(MaxComputeException::isPermanent);
    assertThat(budget.tryReserve(budget.total())).isTrue();
  }
}
