package io.maxcompute.connector.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.it.chaos.Chaos;
import io.maxcompute.connector.it.chaos.Job;
import io.maxcompute.connector.it.chaos.Tally;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ChaosIT {
  @Test
  void noRowIsLostDoubledOrChangedInAnyKindOfJob() {
    Tally tally =
        Chaos.run(LongStream.range(0, Job.CYCLE).boxed().toList(), false, LocalEngines::of);

    assertThat(tally.violations()).isEmpty();
    assertThat(tally.jobs()).containsOnlyKeys(Job.values());
    assertThat(tally.faults()).isGreaterThan(Job.CYCLE);
  }
}
