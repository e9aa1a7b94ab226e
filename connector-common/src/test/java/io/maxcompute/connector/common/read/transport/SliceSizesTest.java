package io.maxcompute.connector.common.read.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SliceSizesTest {
  private static final long BUFFER = 12 << 20;

  @Test
  void everyStreamGetsAsManyEqualSlicesThatFitItsBuffer() {
    assertThat(slices(4, 100, 1_200_000)).hasSize(12).containsOnly(100_000L);
    assertThat(slices(4, 100, 80_000)).containsExactly(20_000L, 20_000L, 20_000L, 20_000L);
  }

  @Test
  void aSmallSplitOrASingleStreamTakesOneRequest() {
    assertThat(slices(4, 100, 10_000)).containsExactly(10_000L);
    assertThat(slices(1, 100, 1L << 40)).containsExactly(1L << 40);
  }

  @Test
  void aRowLargerThanTheBufferIsASliceOfItsOwn() {
    assertThat(slices(4, 2 * BUFFER, 5)).containsExactly(1L, 1L, 1L, 1L, 1L);
  }

  private static List<Long> slices(int streams, long rowBytes, long rows) {
    SliceSizes sizes = new SliceSizes();
    sizes.fit(streams, streams * BUFFER);
    sizes.restart(rowBytes);
    List<Long> lengths = new ArrayList<>();
    for (long start = 0; start < rows; start += lengths.get(lengths.size() - 1)) {
      lengths.add(sizes.end(start, rows) - start);
    }
    return lengths;
  }
}
