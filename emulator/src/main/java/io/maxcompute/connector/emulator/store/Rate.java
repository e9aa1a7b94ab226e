package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.time.Duration;

/** What the service allows only so often: per table, or per project for instance downloads. */
@PublicApi
public enum Rate {
  UPLOAD_SESSIONS(500, Duration.ofMinutes(5)),
  BLOCKS(500, Duration.ofMinutes(5)),
  COMMITS(75, Duration.ofSeconds(15)),
  DOWNLOAD_SESSIONS(200, Duration.ofMinutes(5)),
  INSTANCE_DOWNLOAD_SESSIONS(200, Duration.ofMinutes(5));

  /** At most {@code count} in any {@code window}. */
  public record Allowance(int count, Duration window) {}

  private final int count;
  private final Duration window;

  Rate(int count, Duration window) {
    this.count = count;
    this.window = window;
  }

  Allowance standard() {
    return new Allowance(count, window);
  }
}
