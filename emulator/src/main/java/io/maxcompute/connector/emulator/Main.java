package io.maxcompute.connector.emulator;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Runs the emulator until the process is ended. */
public final class Main {
  private static final String USAGE =
      """
      Usage: java -jar maxcompute-emulator.jar [options]
        --port N            the port, or 0 for a free one (8080)
        --host ADDRESS      the address to listen on (127.0.0.1)
        --init FILE         SQL statements to run first
        --schemas           gives the project schemas (the three-level model)
        --schema-syntax     turns odps.namespace.schema on for the tenant, so a.b is schema.table
        --schema-evolution  lets clients drop columns and add nested ones
        --stream-rate SIZE  bytes a second for each request, such as 10MB (no limit)
        --latency TIME      a wait before each request, such as 50ms (none)
        --no-limits         lifts the limits on sessions, blocks and commits per table""";
  private static final Set<String> SWITCHES =
      Set.of("--no-limits", "--schemas", "--schema-syntax", "--schema-evolution");
  private static final Pattern QUANTITY = Pattern.compile("(\\d{1,9}) ?([a-z]*)");
  private static final Map<String, Long> BYTES =
      Map.of("", 1L, "b", 1L, "kb", 1L << 10, "mb", 1L << 20, "gb", 1L << 30);
  private static final Map<String, Long> MILLIS = Map.of("ms", 1L, "s", 1000L);

  private Main() {}

  public static void main(String[] args) throws InterruptedException {
    if (List.of(args).contains("--help")) {
      System.out.println(USAGE);
      return;
    }
    try {
      Emulator emulator = start(args);
      System.out.println("MaxCompute emulator listening at " + emulator.endpoint());
    } catch (IOException | RuntimeException e) {
      System.err.println((e instanceof IOException ? "Cannot read " : "") + e.getMessage());
      System.exit(2);
    }
    Thread.currentThread().join();
  }

  static Emulator start(String... args) throws IOException {
    Map<String, String> flags =
        new HashMap<>(
            Map.of(
                "--port",
                "8080",
                "--host",
                "127.0.0.1",
                "--init",
                "",
                "--stream-rate",
                "0",
                "--latency",
                "0ms"));
    Set<String> switches = new HashSet<>();
    for (int i = 0; i < args.length; i++) {
      if (SWITCHES.contains(args[i])) {
        switches.add(args[i]);
      } else if (flags.containsKey(args[i]) && i + 1 < args.length) {
        flags.put(args[i], args[++i]);
      } else {
        throw new IllegalArgumentException(
            "Unknown option, or no value: " + args[i] + "\n" + USAGE);
      }
    }
    long rate = quantity(flags, "--stream-rate", BYTES);
    Duration latency = Duration.ofMillis(quantity(flags, "--latency", MILLIS));
    int port = (int) quantity(flags, "--port", Map.of("", 1L));
    String init = requireNonNull(flags.get("--init"));
    String script = init.isEmpty() ? "" : Files.readString(Path.of(init));
    Emulator emulator =
        Emulator.start(
            requireNonNull(flags.get("--host")), port, Runtime.getRuntime().maxMemory() / 3);
    emulator.limits().streamRate(rate).latency(latency);
    if (switches.contains("--schemas")) {
      emulator.enableSchemas(Emulator.PROJECT);
    }
    boolean schemaSyntax = switches.contains("--schema-syntax");
    emulator
        .behaviour()
        .schemaSyntaxByDefault(schemaSyntax)
        .schemaEvolution(switches.contains("--schema-evolution"));
    if (switches.contains("--no-limits")) {
      emulator.limits().noRateLimits();
    }
    if (!script.isEmpty()) {
      String mode = schemaSyntax ? "SET odps.namespace.schema=true; " : "";
      emulator.sql(mode + script.replaceFirst("^\uFEFF", ""));
    }
    return emulator;
  }

  private static long quantity(Map<String, String> flags, String flag, Map<String, Long> units) {
    String value = requireNonNull(flags.get(flag));
    Matcher quantity = QUANTITY.matcher(value.toLowerCase(Locale.ROOT));
    Long unit = quantity.matches() ? units.get(quantity.group(2)) : null;
    if (unit == null) {
      throw new IllegalArgumentException("Invalid value for " + flag + ": " + value + "\n" + USAGE);
    }
    return Long.parseLong(quantity.group(1)) * unit;
  }
}
