package io.maxcompute.connector.common.filter;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PartitionPrunerTest {
  private static final List<Column> KEYS =
      List.of(
          new Column("ds", McType.STRING),
          new Column("hh", McType.BIGINT),
          new Column("c", McType.parse("char(3)")));
  private static final PartitionSpec PARTITION = PartitionSpec.parse("ds=b,hh=09,c=x");
  private static final Filter DATA = new Filter.Comparison("v", Filter.Operator.EQUAL, 1L);

  private static Filter equal(String column, Object literal) {
    return new Filter.Comparison(column, Filter.Operator.EQUAL, literal);
  }

  private static PartitionPruner.Match match(Filter filter) {
    return new PartitionPruner(filter, KEYS).match(PARTITION);
  }

  @ParameterizedTest
  @CsvSource({
    "EQUAL, NONE, ALL, NONE",
    "NOT_EQUAL, ALL, NONE, ALL",
    "LESS, NONE, NONE, ALL",
    "LESS_OR_EQUAL, NONE, ALL, ALL",
    "GREATER, ALL, NONE, NONE",
    "GREATER_OR_EQUAL, ALL, ALL, NONE"
  })
  void numbersCompareBySizeAndTextByItsBytes(
      Filter.Operator operator,
      PartitionPruner.Match less,
      PartitionPruner.Match same,
      PartitionPruner.Match greater) {
    assertThat(
            Stream.of(8L, 9L, 10L)
                .map(number -> match(new Filter.Comparison("hh", operator, number))))
        .containsExactly(less, same, greater);
    assertThat(
            Stream.of("B", "b", "é")
                .map(text -> match(new Filter.Comparison("DS", operator, text))))
        .containsExactly(less, same, greater);
    assertThat(
            Stream.of(10L, 9L, 8L)
                .map(number -> match(new Filter.Comparison("hh", operator.mirrored(), number))))
        .containsExactly(less, same, greater);
  }

  @Test
  void whatAPartitionCannotDecideNeverPrunesItEvenUnderNot() {
    for (Filter open :
        List.of(
            DATA,
            new Filter.Opaque(),
            new Filter.IsNull("v"),
            equal("hh", "9"),
            equal("c", "x  "),
            new Filter.Comparison("c", Filter.Operator.LESS, "a"))) {
      assertThat(match(open)).isEqualTo(PartitionPruner.Match.UNDECIDED);
      assertThat(match(new Filter.Not(new Filter.And(List.of(open, equal("ds", "b"))))))
          .isEqualTo(PartitionPruner.Match.UNDECIDED);
    }
  }

  @Test
  void aDecidedOperandCanDecideTheWhole() {
    assertThat(match(new Filter.And(List.of(DATA, new Filter.IsNull("ds")))))
        .isEqualTo(PartitionPruner.Match.NONE);
    assertThat(match(new Filter.Or(List.of(DATA, new Filter.In("hh", Set.of(1L, 9L))))))
        .isEqualTo(PartitionPruner.Match.ALL);
    assertThat(match(new Filter.Or(List.of(equal("c", "y"), new Filter.In("ds", Set.of("a"))))))
        .isEqualTo(PartitionPruner.Match.NONE);
  }

  @Test
  void textInAnIntegerKeyEqualsNoNumberAndHasNoOrder() {
    PartitionSpec late = PARTITION.with("hh", "late");

    assertThat(new PartitionPruner(equal("hh", 1L), KEYS).mayMatch(late)).isFalse();
    assertThat(
            new PartitionPruner(new Filter.Comparison("hh", Filter.Operator.LESS, 1L), KEYS)
                .mayMatch(late))
        .isTrue();
  }

  @Test
  void onlyEqualitiesThatEveryRowMustMeetNarrowAListing() {
    Filter filter =
        new Filter.And(
            List.of(
                DATA,
                new Filter.And(List.of(equal("hh", 9L))),
                new Filter.Not(equal("ds", "a")),
                new Filter.Or(List.of(equal("c", "x"), DATA))));

    assertThat(new PartitionPruner(filter, KEYS).equalities()).hasToString("hh=9");
  }

  @Test
  void textThatCountsAsNullMeetsNeitherAComparisonNorItsNegation() {
    PartitionSpec late = PARTITION.with("hh", "late");
    Filter less = new Filter.Comparison("hh", Filter.Operator.LESS, 1L);
    for (Filter filter :
        List.of(
            less,
            new Filter.Not(less),
            new Filter.Not(new Filter.In("hh", Set.of(1L))),
            new Filter.Not(new Filter.IsNull("hh")),
            new Filter.Not(new Filter.And(List.of(less, equal("ds", "b")))))) {
      assertThat(new PartitionPruner(filter, KEYS, true).mayMatch(late)).as("%s", filter).isFalse();
    }
    Filter decidedByDs = new Filter.Not(new Filter.And(List.of(less, equal("ds", "a"))));
    assertThat(new PartitionPruner(decidedByDs, KEYS, true).match(late))
        .isEqualTo(PartitionPruner.Match.ALL);
  }
}
