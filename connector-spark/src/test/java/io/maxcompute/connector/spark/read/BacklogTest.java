package io.maxcompute.connector.spark.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.read.PartitionWatcher.Ready;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.IntUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BacklogTest {
  /** A partition is the values of the keys a and b, and a comma ends a micro-batch. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1 | 20260101/00 20260101/01, 20260102/00
          3 | cn/2026-01-01 us/2026-01-01, cn/2026-01-02 us/2026-01-02
          2 | cn/20260101 cn/20260102, cn/20260103
          1 | cn/2026010123 us/2026010105, cn/2026010200
          1 | x/20260101_cn x/20260101_us, x/20260102_cn
          1 | 10000002/20260101, 10000001/20260102
          1 | 20260101/20260202 20260102/20260201, 20260103/20260203
          1 | x/none x/20260101 x/20260102
          1 | cn/1 cn/2 us/1
          """)
  void underAWatermarkAMicroBatchEndsOnlyWhereAllThatRemainsIsLater(int cap, String batches) {
    Backlog backlog = new Backlog(List.of("a", "b"));
    backlog.replace(
        Stream.of(batches.split(",? "))
            .sorted()
            .map(name -> new Ready(PartitionSpec.parse("a=" + name.replace("/", ",b=")), 0))
            .toList());

    List<String> taken = new ArrayList<>();
    while (backlog.size() > 0) {
      taken.add(
          backlog.takeWholeDates(cap).stream()
              .map(each -> String.join("/", each.partition().values().values()))
              .collect(Collectors.joining(" ")));
    }

    assertThat(String.join(", ", taken)).isEqualTo(batches);
  }

  @Test
  void aStreamThatFallsBehindSaysSoOnceAndOneThatMeetsBurstsDoesNot() {
    assertThat(warnings(minute -> 3))
        .singleElement()
        .asString()
        .contains(
            "In 10 minutes, 30 partitions became ready and 10 micro-batches took 20, so 13 wait");
    assertThat(warnings(minute -> minute % 100 == 50 ? 150 : 0)).isEmpty();
  }

  /** Of a day in which the stream takes up to two partitions each minute. */
  private static List<String> warnings(IntUnaryOperator arrivals) {
    BacklogGrowth growth = new BacklogGrowth("demo.p");
    List<String> warnings = new ArrayList<>();
    int waiting = 0;
    for (int minute = 0; minute < 24 * 60; minute++) {
      waiting += arrivals.applyAsInt(minute);
      growth.found(waiting, TimeUnit.MINUTES.toNanos(minute)).ifPresent(warnings::add);
      int taken = Math.min(2, waiting);
      growth.took(taken);
      waiting -= taken;
    }
    return warnings;
  }
}
