package io.maxcompute.connector.emulator.service;

import com.google.gson.JsonObject;
import java.time.Duration;

/** What a transfer cost the server, as Tunnel reports it: in microseconds. */
final class Metrics {
  static final String HEADER = "odps-tunnel-metrics";

  private final long started = System.nanoTime();

  /** Older clients get no metrics, because they would take them for a damaged trailer. */
  static boolean areUnderstood(Call call) {
    String version = call.header("x-odps-tunnel-version");
    return version.matches("\\d{1,9}") && Integer.parseInt(version) >= 6;
  }

  String toJson() {
    JsonObject json = new JsonObject();
    // Rounded up, since clients show whole milliseconds. There is no storage to wait for.
    json.addProperty(
        "ServerTotalCost", (Duration.ofNanos(System.nanoTime() - started).toMillis() + 1) * 1000);
    json.addProperty("ServerIOCost", 0);
    json.addProperty("PanguIOCost", 0);
    json.addProperty("RateLimitCost", 0);
    return json.toString();
  }
}
