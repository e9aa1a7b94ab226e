package io.maxcompute.connector.common.wire;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.ThrowingConsumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the inputs that fuzzing starts from, and those that it found to fail. */
class FuzzReplayTest {
  private static final Path INPUTS = Path.of("src/test/resources/fuzz");
  private static final Map<String, ThrowingConsumer<byte[]>> TARGETS =
      Map.of(
          "Arrow",
          ArrowFuzzer::fuzzerTestOneInput,
          "ArrowStream",
          ArrowStreamFuzzer::fuzzerTestOneInput,
          "Record",
          RecordFuzzer::fuzzerTestOneInput,
          "Lz4",
          Lz4Fuzzer::fuzzerTestOneInput);

  static List<Path> inputs() throws IOException {
    try (Stream<Path> files = Files.walk(INPUTS)) {
      return files.filter(Files::isRegularFile).map(INPUTS::relativize).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("inputs")
  void givesAResultOrOurOwnError(Path input) throws Throwable {
    Objects.requireNonNull(TARGETS.get(input.getName(0).toString()))
        .accept(Files.readAllBytes(INPUTS.resolve(input)));
  }
}
