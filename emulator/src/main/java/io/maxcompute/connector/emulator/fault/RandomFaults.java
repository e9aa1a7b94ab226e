package io.maxcompute.connector.emulator.fault;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/** Draws faults that a correct client survives. */
final class RandomFaults {
  private final Random random;
  private final double probability;
  private final Duration longestStall;

  RandomFaults(long seed, double probability, Duration longestStall) {
    this.random = new Random(seed);
    this.probability = probability;
    this.longestStall = longestStall;
  }

  @Nullable Fault next(Request request) {
    if (random.nextDouble() >= probability) {
      return null;
    }
    // Every order of magnitude is as likely, so that small and large bodies are both hit.
    long offset = random.nextInt(1 << random.nextInt(17));
    Fault stall = Fault.stall(longestStall);
    List<Fault> choices =
        new ArrayList<>(
            List.of(
                Fault.error(429, "FlowExceeded"),
                Fault.error(500, "InternalServerError"),
                Fault.error(503, "ServiceUnavailable"),
                Fault.response(502, ""),
                Fault.drop(),
                stall,
                Fault.delay(Duration.ofMillis(random.nextInt(100))),
                Fault.drop().afterApplying(),
                stall.afterApplying(),
                Fault.error(500, "InternalServerError").afterApplying(),
                Fault.response(504, "<html>Gateway Time-out</html>").afterApplying(),
                Fault.drop().afterResponseBytes(offset)));
    // Only Tunnel's rows carry checksums, so only they are corrupted.
    if (request.operation().uploadsRows()) {
      choices.add(Fault.corruptRequest(offset));
      choices.add(Fault.drop().afterRequestBytes(offset));
      choices.add(stall.afterRequestBytes(offset));
      choices.add(Fault.drop().afterBody());
    } else if (request.operation() == Operation.READ) {
      choices.add(Fault.corruptResponse(offset));
      choices.add(Fault.drop().afterRows(offset));
      choices.add(stall.afterResponseBytes(offset));
      choices.add(Fault.shortStream(offset));
      choices.add(Fault.endResponse().afterResponseBytes(offset));
    } else if (request.operation() == Operation.READ_STORAGE) {
      choices.add(Fault.drop().afterRows(offset));
      choices.add(stall.afterResponseBytes(offset));
      choices.add(Fault.endResponse().afterRows(offset));
      choices.add(Fault.endResponse().afterResponseBytes(offset));
      choices.add(Fault.errorInStream("InternalServerError").afterRows(offset));
      choices.add(Fault.errorInStream("InternalServerError").afterResponseBytes(offset));
    } else if (request.operation() == Operation.SUBMIT_SQL) {
      choices.add(Fault.busy(Duration.ofSeconds(1)));
    }
    return choices.get(random.nextInt(choices.size()));
  }
}
