package io.maxcompute.connector.it.twins;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.LocalEngines;
import io.maxcompute.connector.it.twins.Outcome.Verdict;
import io.maxcompute.connector.it.twins.generate.Generator;
import io.maxcompute.connector.it.twins.generate.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Gives the twins different statements on purpose, to show that each comparison can fail. */
class TwinSessionsIT {
  private static final Engine ENGINE = Engine.SPARK_3_5;
  private static final String KEYED_TABLE =
      """
      statement: create
      writes: t
      service: CREATE TABLE t (k INT NOT NULL, v STRING, PRIMARY KEY (k)) TBLPROPERTIES ('transactional'='true')
      own: CREATE TABLE t (k INT, v STRING) USING parquet
      statement: load
      writes: t
      own: INSERT INTO t VALUES (1, 'a'), (2, 'b')
      service: .load partitionKeys=0; zeros=false
      """;

  @Test
  void aMissingRowIsADifference() {
    assertThat(verdict("maxcompute: SELECT * FROM t WHERE k = 1", "own: SELECT * FROM t"))
        .isEqualTo(Verdict.OTHER_RESULT);
  }

  @Test
  void anUpsertMustReplaceTheRowOfItsKey() {
    String upsert = "writes: t\nkey: k\nupserts: true\nown: INSERT INTO t VALUES (1, 'c')";

    assertThat(verdict(upsert, "maxcompute: INSERT INTO t VALUES (1, 'c')"))
        .isEqualTo(Verdict.SAME);
    assertThat(verdict(upsert, "maxcompute: INSERT INTO t VALUES (1, 'a')"))
        .isEqualTo(Verdict.OTHER_ROWS_STORED);
  }

  @Test
  void aRefusalNeedsItsCauseAndMustChangeNothing() {
    String refused = "maxcompute: INSERT INTO t VALUES (NULL, 'c')\nown: SELECT 1";
    String cause = "refusals: NULL_IN_NOT_NULL";

    assertThat(verdict(cause, refused)).isEqualTo(Verdict.REFUSED);
    assertThat(verdict(refused)).isEqualTo(Verdict.ONLY_MAXCOMPUTE_FAILED);
    assertThat(verdict(cause, "maxcompute: TRUNCATE TABLE t", refused))
        .isEqualTo(Verdict.FAILED_WITH_A_CHANGE);
  }

  @Test
  void whatTheEngineRejectsMustFailOnMaxComputeToo() {
    assertThat(verdict("both: SELECT other FROM t")).isEqualTo(Verdict.REJECTED);
    assertThat(verdict("maxcompute: SELECT k FROM t", "own: SELECT other FROM t"))
        .isEqualTo(Verdict.ONLY_OWN_FAILED);
  }

  private static Verdict verdict(String... lines) {
    List<Statement> script = new ArrayList<>(List.of(new Generator(ENGINE, 1).next().statement()));
    String text = KEYED_TABLE + "statement: last\n" + String.join("\n", lines);
    script.addAll(Statement.parse(text.lines().toList()));
    return new ScriptRunner(ENGINE, LocalEngines.of(ENGINE)).replay(script).verdict();
  }
}
