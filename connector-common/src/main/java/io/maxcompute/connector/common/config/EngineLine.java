package io.maxcompute.connector.common.config;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * The releases of an engine that one jar runs on.
 *
 * @param prefix what their versions start with, such as {@code 3.5}
 */
public record EngineLine(String engine, String prefix, String oldest) {
  /** Refuses any other release, before it fails somewhere with a missing class or method. */
  public void require(String running) {
    if (!(running + ".").startsWith(prefix + ".")
        || Arrays.compare(numbers(running), numbers(oldest)) < 0) {
      throw new MaxComputeException(
          "Cannot run on %s %s: this jar of the MaxCompute connector needs %s %s or a later %s.x. Take the jar for your %s from the README, or upgrade."
              .formatted(engine, running, engine, oldest, prefix, engine));
    }
  }

  /** Vendors append their own marks, as in 3.5.2-amzn-1. */
  private static int[] numbers(String version) {
    return Pattern.compile("\\d+")
        .matcher(version)
        .results()
        .limit(3)
        .mapToInt(number -> Integer.parseInt(number.group()))
        .toArray();
  }
}
