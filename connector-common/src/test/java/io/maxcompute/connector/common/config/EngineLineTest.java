package io.maxcompute.connector.common.config;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EngineLineTest {
  private final EngineLine line = new EngineLine("Spark", "3.5", "3.5.2");

  @ParameterizedTest
  @ValueSource(strings = {"3.5.2", "3.5.10", "3.5.2-vendor-1"})
  void takesItsOldestReleaseAndLaterOnes(String version) {
    assertThatCode(() -> line.require(version)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"3.5.1", "3.5.1.9", "3.4.4", "3.50.2", "4.0.0"})
  void namesWhatItFoundAndWhatItNeeds(String version) {
    assertThatThrownBy(() -> line.require(version))
        .hasMessageContainingAll("Spark " + version, "3.5.2 or a later 3.5.x");
  }
}
