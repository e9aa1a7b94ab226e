package io.maxcompute.connector.spark;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Random conditions give the same rows from a table as from a copy that Spark filters by itself.
 */
class PredicatePropertyTest extends SparkFixture {
  private static final List<String> TEXTS =
      List.of("1", "01", "10", "9", "a", "A", "2026-01-02", "1.0");
  private static final List<String> OPERANDS =
      List.of(
          "s",
          "s",
          "s",
          "n",
          "n",
          "id",
          "v",
          "upper(s)",
          "length(s)",
          "n % 2",
          "string(n)",
          "try_cast(s AS INT)",
          "try_cast(s AS DATE)",
          "nullif(n, 2)",
          "concat(s, n)");
  private static final List<String> CONSTANTS =
      List.of(
          "'1'",
          "'01'",
          "'10'",
          "'a'",
          "'2026-01-02'",
          "''",
          "\"a',n='2\"",
          "1",
          "2",
          "10",
          "-1",
          "1.0",
          "NULL");
  private static final List<String> COMPARISONS =
      List.of("=", "=", "<=>", "!=", "<", "<=", ">", ">=");

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void pushdownChangesNoResult(long seed) {
    emulator.limits().noRateLimits();
    emulator.behaviour().initiatingPolls(0);
    spark.conf().set("spark.sql.ansi.enabled", false);
    spark.conf().set("spark.sql.codegen.wholeStage", false);
    emulator.sql("CREATE TABLE m (id BIGINT, v STRING) PARTITIONED BY (s STRING, n INT)");
    Random random = new Random(seed);
    long id = 0;
    for (String text : TEXTS) {
      for (int number : List.of(2, random.nextBoolean() ? -1 : 10)) {
        emulator.insert(
            "m",
            "s=" + text + ",n=" + number,
            List.of(row(id++, random.nextBoolean() ? null : pick(random, TEXTS))));
      }
    }
    Dataset<Row> table = spark.table("mc.demo.m");
    Dataset<Row> copy = spark.createDataFrame(table.collectAsList(), table.schema());

    int pruned = 0;
    for (int round = 0; round < 40; ) {
      String condition = condition(random, 2);
      List<Long> expected;
      try {
        expected = ids(copy.where(condition));
      } catch (Exception e) {
        assertThat(e)
            .as("operands of types that do not compare")
            .isInstanceOf(AnalysisException.class);
        continue;
      }
      emulator.clearRequests();
      assertThat(ids(table.where(condition)))
          .as("seed %d: %s", seed, condition)
          .isEqualTo(expected);
      pruned += !expected.isEmpty() && openedPartitions().size() < id ? 1 : 0;
      round++;
    }
    assertThat(pruned).as("conditions that pruned and still had rows").isGreaterThan(5);
  }

  private static String condition(Random random, int depth) {
    String operand = pick(random, OPERANDS);
    return switch (random.nextInt(depth == 0 ? 3 : 0, depth == 2 ? 5 : 9)) {
      case 0 -> "(" + condition(random, depth - 1) + " AND " + condition(random, depth - 1) + ")";
      case 1 -> "(" + condition(random, depth - 1) + " OR " + condition(random, depth - 1) + ")";
      case 2 -> "NOT (" + condition(random, depth - 1) + ")";
      case 5 -> operand + pick(random, List.of(" IS NULL", " IS NOT NULL", " LIKE '1%'"));
      case 6 ->
          operand
              + pick(random, List.of(" IN (", " NOT IN ("))
              + pick(random, CONSTANTS)
              + ", "
              + pick(random, CONSTANTS)
              + ")";
      case 7 -> operand + " " + pick(random, COMPARISONS) + " " + pick(random, OPERANDS);
      default -> operand + " " + pick(random, COMPARISONS) + " " + pick(random, CONSTANTS);
    };
  }

  private static String pick(Random random, List<String> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
