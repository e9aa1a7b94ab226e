package io.maxcompute.connector.common.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.type.McType;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchBuilderTest {
  private final BatchBuilder builder =
      new BatchBuilder(
          McType.parse(
                  "struct<s:string,m:map<string,array<int>>,t:struct<a:boolean,b:string>,n:tinyint>")
              .fields(),
          1 << 20);

  private void write(List<?> row) {
    for (int i = 0; i < row.size(); i++) {
      builder.column(i).writeObject(row.get(i));
    }
    builder.endRow();
  }

  @Test
  void aDiscardedRowLeavesNoTrace() {
    List<Object> good = List.of("a", Map.of("k", List.of(1, 2)), List.of(true, "b"), (byte) 1);
    List<List<?>> bad =
        List.of(
            Arrays.asList(null, null, null, 999),
            Arrays.asList("xx", Map.of("kk", Arrays.asList(null, 3, "no"))),
            Arrays.asList("y", Map.of(), Arrays.asList(null, 5)));
    write(good);
    long rowSize = builder.sizeInBytes();
    for (List<?> row : bad) {
      assertThatThrownBy(() -> write(row)).isInstanceOf(BadValueException.class);
      builder.discardRow();
      write(good);
    }
    assertThat(IntStream.range(0, builder.rowCount()).mapToObj(builder.batch()::row))
        .containsExactly(good, good, good, good);
    assertThat(builder.sizeInBytes()).isEqualTo(4 * rowSize);
    assertThat(builder.batch().column(1).value().element().nullCount()).isZero();
  }

  @Test
  void whatIsNotWrittenIsNullRatherThanTheLastValue() {
    write(List.of("a", Map.of(), List.of(true, "b"), 1));
    builder.reset();
    builder.column(2).begin();
    builder.column(2).end();
    builder.endRow();
    assertThat(builder.batch().row(0)).containsExactly(null, null, Arrays.asList(null, null), null);
  }

  @Test
  void twoValuesInOneColumnAreAProgrammingError() {
    builder.column(3).writeLong(1);
    builder.column(3).writeLong(2);
    assertThatThrownBy(builder::endRow).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void memoryFollowsTheRows() {
    write(List.of("a"));
    assertThat(builder.batch().retainedBytes()).isLessThan(200);
    write(List.of(new byte[1 << 20]));
    assertThat(builder.sizeInBytes()).isBetween(1L << 20, builder.batch().retainedBytes());
    // One small batch after the large one gives the memory back.
    builder.reset();
    write(List.of("b"));
    builder.reset();
    assertThat(builder.batch().retainedBytes()).isLessThan(1000);
  }
}
