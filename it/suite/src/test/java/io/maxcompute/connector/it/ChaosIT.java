package io.maxcompute.connector.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.it.chaos.Chaos;
import io.maxcompute.connector.it.chaos.Job;
import io.maxcompute.connector.it.chaos.Summary;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ChaosIT {
  @Test
  void noRowIsLostDoubledOrChangedInAnyKindOfJob() {
    Summary summary =
        Chaos.run(LongStream.range(0, Job.CYCLE).boxed().toList(), false, LocalEngines::of);

    assertThat(summary.violations()).isEmpty();
    assertThat(summary.jobs()).containsOnlyKeys(Job.values());
    assertThat(summary.faults()).isGreaterThan(Job.CYCLE);
  }
}
