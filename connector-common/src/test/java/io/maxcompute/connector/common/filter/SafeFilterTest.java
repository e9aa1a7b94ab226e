package io.maxcompute.connector.common.filter;

import static io.maxcompute.connector.common.filter.Filter.Operator.EQUAL;
import static io.maxcompute.connector.common.filter.Filter.Operator.GREATER;
import static io.maxcompute.connector.common.filter.Filter.Operator.LESS;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SafeFilterTest {
  private static final List<Column> COLUMNS =
      Stream.of(
              "id BIGINT",
              "tiny TINYINT",
              "price DECIMAL(5,2)",
              "wide DECIMAL",
              "day DATE",
              "v STRING",
              "code CHAR(3)",
              "x DOUBLE",
              "at DATETIME",
              "doc JSON",
              "a`b INT")
          .map(text -> new Column(text.split(" ")[0], McType.parse(text.split(" ")[1])))
          .toList();
  private static final Filter ID = new Filter.Comparison("ID", LESS, 5L);
  private static final Filter OPAQUE = new Filter.Opaque();

  private static String sql(Filter... conjuncts) {
    return new SafeFilter(and(conjuncts), COLUMNS).toSql();
  }

  private static Filter and(Filter... operands) {
    return new Filter.And(List.of(operands));
  }

  private static Filter or(Filter... operands) {
    return new Filter.Or(List.of(operands));
  }

  private static Filter is(String column, Object literal) {
    return new Filter.Comparison(column, EQUAL, literal);
  }

  @Test
  void literalsTakeTheirColumnsTypeAndStayLiterals() {
    Filter filter =
        and(
            is("price", 7L),
            new Filter.Comparison("day", GREATER, LocalDate.of(2026, 1, 2)),
            is("v", "x' OR 'a'='a"),
            new Filter.Not(new Filter.In("a`b", Set.of(2L, -1L))));

    assertThat(sql(filter))
        .isEqualTo(
            "`price` = CAST('7.00' AS DECIMAL(5,2)) AND `day` > DATE'2026-01-02' AND `v` = 'x\\' OR \\'a\\'=\\'a' AND `a``b` NOT IN (-1, 2)");
    assertThat(new SafeFilter(filter, COLUMNS).toPredicate())
        .isEqualTo(
            "`price` = 7.00 and `day` > DATE'2026-01-02' and `v` = 'x\\' OR \\'a\\'=\\'a' and `a``b` not in (-1, 2)");
  }

  @Test
  void whatMayMeanSomethingElseInTheServiceIsLeftOut() {
    assertThat(
            Stream.of(
                is("id", Long.MIN_VALUE),
                is("id", "5"),
                is("id", new BigDecimal("1.5")),
                is("tiny", 128L),
                is("price", new BigDecimal("1.005")),
                is("price", 1000L),
                is("price", "1"),
                is("wide", 1L),
                is("day", LocalDate.of(1500, 1, 1)),
                is("day", LocalDate.of(10_000, 1, 1)),
                is("v", "é"),
                is("v", "a\\b"),
                is("v", "a;"),
                is("v", "a\n"),
                is("v", "a "),
                is("code", "abc"),
                is("x", 1L),
                is("at", LocalDate.of(2026, 1, 1)),
                is("ds", "a"),
                new Filter.IsNull("doc"),
                new Filter.In("v", Set.of("a", "é")),
                new Filter.In("id", Set.of()),
                or()))
        .allSatisfy(filter -> assertThat(sql(filter) + sql(new Filter.Not(filter))).isEmpty());
  }

  @Test
  void anUnknownPartNeverNarrowsTheRest() {
    assertThat(sql(ID, OPAQUE)).isEqualTo("`id` < 5");
    assertThat(sql(or(ID, OPAQUE))).isEmpty();
    assertThat(sql(new Filter.Not(and(ID, OPAQUE)))).isEmpty();
    assertThat(sql(new Filter.Not(or(ID, OPAQUE, new Filter.IsNull("x")))))
        .isEqualTo("`id` >= 5 AND `x` IS NOT NULL");
    assertThat(sql(or(and(ID, OPAQUE), and(is("v", "a"), new Filter.IsNull("at")))))
        .isEqualTo("(`id` < 5 OR (`v` = 'a' AND `at` IS NULL))");
  }

  @Test
  void itIsExactOnlyIfNothingIsLeftOut() {
    Set<Long> many = LongStream.range(0, 101).boxed().collect(Collectors.toSet());

    assertThat(
            Stream.of(
                    Filter.ALL,
                    new Filter.Not(or(ID, is("v", "a"))),
                    and(ID, OPAQUE),
                    or(),
                    is("v", "é"),
                    new Filter.In("id", many))
                .map(filter -> new SafeFilter(filter, COLUMNS).isExact()))
        .containsExactly(true, true, false, false, false, false);
  }

  @Test
  void theTextStaysShort() {
    Filter[] many = LongStream.range(0, 2000).mapToObj(id -> is("id", id)).toArray(Filter[]::new);

    assertThat(sql(or(many[2], or(many[1], many[3])))).isEqualTo("`id` IN (1, 2, 3)");
    assertThat(sql(or(many))).isEqualTo("`id` >= 0 AND `id` <= 1999");
    assertThat(sql(new Filter.Not(and(many)), ID)).isEqualTo("`id` < 5");
    assertThat(sql(new Filter.Not(new Filter.IsNull("id")), ID)).isEqualTo("`id` < 5");
  }
}
