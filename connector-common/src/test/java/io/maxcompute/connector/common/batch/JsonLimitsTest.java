package io.maxcompute.connector.common.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class JsonLimitsTest extends OnEmulator {
  static Stream<String> allowed() {
    return Stream.of(
        "[".repeat(20) + "1" + "]".repeat(20), "[" + "[],".repeat(30) + "{}]", "\"\\\\u0000\"");
  }

  static Stream<Arguments> refused() {
    return Stream.of(
        Arguments.of("[".repeat(21) + "]".repeat(21), "20 levels"),
        Arguments.of("[{\"a\":".repeat(10) + "{}" + "}]".repeat(10), "20 levels"),
        Arguments.of("[\"a\\u0000\"]", "U+0000"),
        Arguments.of("{\"\\u0000\":1}", "U+0000"));
  }

  @BeforeEach
  void createTable() {
    EMULATOR.sql("CREATE TABLE j (doc JSON)");
  }

  @ParameterizedTest
  @MethodSource("allowed")
  void jsonWithinTheLimitsIsStored(String json) {
    write(json);
    assertThat(EMULATOR.rows("j")).containsExactly(List.of(json));
  }

  @ParameterizedTest
  @MethodSource("refused")
  void jsonBeyondThemIsRefusedBeforeItIsSent(String json, String rule) {
    assertThatThrownBy(() -> write(json)).hasMessageContainingAll("column doc", rule);
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK)).isEmpty();
  }

  private static void write(String json) {
    Jobs.write(connect(), "j", WriteMode.APPEND, List.of(List.of(List.of(json))));
  }
}
