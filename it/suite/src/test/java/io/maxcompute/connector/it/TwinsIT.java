package io.maxcompute.connector.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.twins.Outcome.Verdict;
import io.maxcompute.connector.it.twins.Tally;
import io.maxcompute.connector.it.twins.Trial;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TwinsIT {
  @ParameterizedTest
  @EnumSource
  void statementsMeanWhatTheyMeanOnTheEnginesOwnTables(Engine engine) {
    int statements = engine.isSpark() ? 90 : 60;

    Tally tally = new Trial(engine, LocalEngines.of(engine)).run(1, statements);

    assertThat(tally.differences()).isEmpty();
    assertThat(tally.count(Verdict.SAME)).isGreaterThanOrEqualTo(statements);
    assertThat(tally.count(Verdict.REFUSED) + tally.count(Verdict.REJECTED))
        .as("%s", tally)
        .isLessThan(statements / 5);
    assertThat(tally.kinds()).hasSizeGreaterThan(12);
  }
}
