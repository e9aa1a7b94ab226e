package io.maxcompute.connector.it.driver;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One line for a session. It is SQL, or {@code .verb key=value; key=value | text} for what SQL
 * cannot say.
 */
public record Command(String verb, Map<String, String> arguments, String text) {
  public static final String SQL = "sql";

  public static Command parse(String line) {
    if (!line.startsWith(".")) {
      return new Command(SQL, Map.of(), line);
    }
    String[] halves = line.substring(1).split(" \\| ", 2);
    String[] head = halves[0].split(" ", 2);
    return new Command(
        head[0], parsePairs(head.length > 1 ? head[1] : ""), halves.length > 1 ? halves[1] : "");
  }

  public static Map<String, String> parsePairs(String text) {
    Map<String, String> pairs = new LinkedHashMap<>();
    for (String pair : text.split(";", -1)) {
      if (!pair.isBlank()) {
        String[] sides = pair.strip().split("=", 2);
        pairs.put(sides[0], sides[1]);
      }
    }
    return pairs;
  }

  public static String formatPairs(Map<String, String> pairs) {
    return pairs.entrySet().stream()
        .map(pair -> pair.getKey() + "=" + pair.getValue())
        .collect(joining("; "));
  }

  public String argument(String name) {
    String value = arguments.get(name);
    if (value == null) {
      throw new IllegalArgumentException("The command ." + verb + " needs " + name + "=...");
    }
    return value;
  }

  /** The arguments other than these. */
  public Map<String, String> without(String... names) {
    Map<String, String> rest = new LinkedHashMap<>(arguments);
    for (String name : names) {
      rest.remove(name);
    }
    return rest;
  }
}
