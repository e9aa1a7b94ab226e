package io.maxcompute.connector.cli.format;

import java.util.List;

/** Containers in JSON. */
public final class JsonFuzzer {
  private static final List<String> TYPES =
      List.of(
          "array<string>",
          "array<array<bigint>>",
          "map<string,array<double>>",
          "map<int,binary>",
          "struct<a:boolean,b:map<date,varchar(3)>,c:struct<d:decimal(5,2)>>",
          "array<json>",
          "json");

  private JsonFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    Fuzzing.parse(Fuzzing.choose(input, TYPES), Fuzzing.format(null), Fuzzing.text(input));
  }
}
