package io.maxcompute.connector.common.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class QueryTextTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "select 1",
        "-- don't; stop\n/* DROP; */ SELECT ';', \"it\\\"s; insert into\", `insert into` FROM t",
        "WITH a (x) AS (SELECT 1), b AS (SELECT 2) SELECT * FROM a, b",
        "(SELECT 1) UNION ALL (SELECT 2)",
        "SELECT R'(\\)' FROM t"
      })
  void queriesPassUnchanged(String sql) {
    assertThat(QueryText.check(sql)).isEqualTo(sql);
    assertThat(QueryText.check(sql + "; ; -- end")).isEqualTo(sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-- nothing",
        "DROP TABLE t",
        "SELECT 1; DROP TABLE t",
        "set odps.x=1; SELECT 1",
        "SELECT 1 -- a carriage return ends this\r; DROP TABLE t",
        "WITH a AS (SELECT 1) INSERT INTO t SELECT * FROM a",
        "WITH a AS (SELECT 1) DELETE FROM t",
        "FROM t insert /* */ overwrite table u SELECT *",
        "SELECT R'(\\)'; DROP TABLE t --'"
      })
  void anythingElseIsRefused(String sql) {
    assertThatThrownBy(() -> QueryText.check(sql)).hasMessageContaining("only one SELECT");
  }
}
