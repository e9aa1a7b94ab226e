package io.maxcompute.connector.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.twins.Outcome.Verdict;
import io.maxcompute.connector.it.twins.ScriptRunner;
import io.maxcompute.connector.it.twins.Summary;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TwinsIT {
  @ParameterizedTest
  @EnumSource
  void statementsMeanWhatTheyMeanOnTheEnginesOwnTables(Engine engine) {
    int statements = engine.isSpark() ? 90 : 60;

    Summary summary = new ScriptRunner(engine, LocalEngines.of(engine)).run(1, statements);

    assertThat(summary.differences()).isEmpty();
    assertThat(summary.count(Verdict.SAME)).isGreaterThanOrEqualTo(statements);
    assertThat(summary.count(Verdict.REFUSED) + summary.count(Verdict.REJECTED))
        .as("%s", summary)
        .isLessThan(statements / 5);
    assertThat(summary.kinds()).hasSizeGreaterThan(12);
  }
}
