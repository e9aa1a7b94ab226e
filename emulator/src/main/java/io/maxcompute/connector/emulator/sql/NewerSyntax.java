package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.http.ServiceError;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Names the service's syntax that is newer than the vendor's published grammar. */
final class NewerSyntax {
  /** A pattern over a statement's words, in which a string is {@code '} and a quoted name is n. */
  private record Feature(String name, Pattern pattern) {
    Feature(String name, String regex) {
      this(name, Pattern.compile(" (?:" + regex + ") "));
    }
  }

  private static final String OBJECTS =
      "snapshot|object|iceberg|stream|task|model|bloomfilter|bitmap|(?:all )?row access policy";

  private static final List<Feature> FEATURES =
      List.of(
          new Feature(
              "time travel to anything but a constant",
              "(?:version|timestamp) as of (?!' |\\d)\\S+"),
          new Feature(
              "incremental queries",
              "(?:from|join) \\w+(?: \\. \\w+)* (?:version|timestamp) between"),
          new Feature("QUALIFY", "qualify \\S+"),
          new Feature("PIVOT and UNPIVOT", "(?:un)?pivot (?:\\(|include|exclude)"),
          new Feature("EXCEPT and REPLACE after *", "\\* (?:except|replace) \\("),
          new Feature("WITH RECURSIVE", "with recursive"),
          new Feature("TRY_CAST", "try_cast \\("),
          new Feature("binary literals", "x '"),
          new Feature(
              "the types INTEGER, BLOB, VECTOR, GEOGRAPHY and VARIANT",
              "(?:[(,] \\w+|[<:]|as) (?:integer|blob|vector|geography|variant)"),
          new Feature(
              "UPDATE, DELETE and MERGE in this form", "; (?:update|delete from|merge into)"),
          new Feature("COST SQL", "; cost sql"),
          new Feature("CALL", "; call"),
          new Feature("USE SCHEMA", "; use schema"),
          new Feature("ALTER SCHEMA", "; alter schema"),
          new Feature(
              "listing views or external tables",
              "; show (?:views|materialized views|external tables)"),
          new Feature(
              "snapshots, object and Iceberg tables, streams, tasks, models, indexes and row access policies",
              "; (?:create(?: or replace)?|drop|alter|show|list|desc|describe) (?:%s)s?"
                  .formatted(OBJECTS)),
          new Feature(
              "the options of a materialized view",
              "; create materialized view [^;]*(?:lifecycle|rewrite|partitioned on|build deferred)"),
          new Feature("PARTITIONED BY without types", "partitioned by \\( \\w+ [,)]"),
          new Feature(
              "the clauses of CREATE TABLE in this order",
              "lifecycle \\d+ (?:stored|tblproperties|partitioned|comment)|tblproperties \\([^)]*\\) stored|partitioned by \\([^;]*\\) comment"),
          new Feature("ADD COLUMNS IF NOT EXISTS", "add columns? if not exists"),
          new Feature("ALTER COLUMN and CLEAR COLUMN", "(?:alter|clear) column"),
          new Feature("compaction", "compact (?:major|minor)"),
          new Feature("UNSET TBLPROPERTIES", "unset tblproperties"));

  private NewerSyntax() {}

  /** Refuses by name a script that the grammar rejects, if the service may well accept it. */
  static void refuse(String script) {
    String words =
        Lexer.tokens(script).stream()
            .map(
                token ->
                    switch (token.kind()) {
                      case STRING -> "'";
                      case QUOTED_NAME -> "n";
                      default -> token.lower();
                    })
            .collect(Collectors.joining(" ", " ; ", " "));
    for (Feature feature : FEATURES) {
      if (feature.pattern.matcher(words).find()) {
        throw ServiceError.unsupported(feature.name);
      }
    }
  }
}
