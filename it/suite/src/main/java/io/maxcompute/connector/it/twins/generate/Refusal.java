package io.maxcompute.connector.it.twins.generate;

import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the connector may refuse although the engine's own table takes it. A refusal counts only if
 * the statement or the tables give its cause, and the error names that cause.
 */
public enum Refusal {
  PARTITION_VALUE(
      "MaxCompute has no partition for NULL, the empty string or most punctuation",
      // In a primary key, Flink itself refuses the NULL.
      "for partition column|is NOT NULL, however"),
  NULL_IN_NOT_NULL(
      "Spark's Parquet tables forget NOT NULL, and MaxCompute enforces it",
      "NOT NULL|NOT_NULL_ASSERT_VIOLATION|Null value appeared in non-nullable"),
  CLUSTERED_APPEND("MaxCompute takes no INSERT INTO on a clustered table", "(?i)clustered"),
  DUPLICATE_KEY(
      "Spark's shuffle loses the order of rows, so none of a key's rows is the last",
      "sink\\.sequence-column"),
  SHARED_KEY("A statement may not leave two rows with one key", "two rows would have the key"),
  TWO_MATCHES("A MERGE may not match one row twice", "MERGE_CARDINALITY_VIOLATION"),
  SPLIT_PARTITION(
      "SQL would put a new row of hh=01 into hh=1, and pad a CHAR", "SQL would add the partition"),
  NEEDS_A_KEY(
      "Without a key, only MaxCompute can change rows, and only by what means the same there",
      "Cannot run this (UPDATE|DELETE) on"),

  PARTIAL_UPSERT(
      "MaxCompute updates some columns of a row only if the table was made for that, and cannot clear a NOT NULL one",
      "acid\\.partial\\.fields\\.update\\.enable|the query can retract a row"),
  MISSING_COLUMN(
      "Spark 3.5 fills the columns that an INSERT leaves out only in its own tables",
      "CANNOT_FIND_DATA"),
  COLUMN_ORDER(
      "MaxCompute keeps partition columns last, and Flink writes by position",
      "an INSERT would fill the wrong columns"),

  REPLACE_NOT_ATOMIC(
      "Flink would drop the old table before the query has run",
      "table\\.rtas-ctas\\.atomicity-enabled"),
  NO_SUCH_PARTITION(
      "A read's option 'partition' must name a partition that exists",
      "demo\\.(?<table>\\w+): no partition matches (?<partition>.*?)\\. Check"),
  NO_LATEST_PARTITION(
      "max_pt() of a table with no rows is an error in MaxCompute",
      "demo\\.(?<table>\\w+): no partition (with \\w+ matches |has rows)(?<partition>)");

  private final String reason;
  private final String error;

  Refusal(String reason, String error) {
    this.reason = reason;
    this.error = error;
  }

  public String reason() {
    return reason;
  }

  /**
   * Whether this is the error, and it is due.
   *
   * @param hasNoRows tells that of a table and a selection of its partitions
   */
  public boolean explains(
      Statement statement, String message, BiPredicate<String, String> hasNoRows) {
    Matcher match = Pattern.compile(error).matcher(message);
    if (!match.find()) {
      return false;
    }
    return this == NO_SUCH_PARTITION || this == NO_LATEST_PARTITION
        ? hasNoRows.test(match.group("table"), match.group("partition"))
        : statement.list(Statement.Fact.REFUSALS).contains(name());
  }
}
