package io.maxcompute.connector.common.filter;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of a filter that is known to mean the same in the service. It keeps every row that the
 * whole filter keeps and perhaps more, so the engine must apply the whole filter again.
 *
 * <p>It holds NULL tests, and comparisons of integers, decimals, dates and plain ASCII text. The
 * service's rules for time zones, NaN, CHAR padding and other text are not known, and a wrong
 * filter loses rows.
 */
public final class SafeFilter {
  private static final int LONGEST_LIST = 100;
  private static final int MOST_TERMS = 500;
  private static final int LONGEST_TEXT = 256;

  /** Clients disagree on how to escape a backslash, and some split a script at every semicolon. */
  private static final Pattern PLAIN_TEXT = Pattern.compile("[ -~&&[^\\\\;]]*");

  /** Before this year, the vendor's clients count days by two calendars. */
  private static final int FIRST_YEAR = 1583;

  private static final int LAST_YEAR = 9999;

  private final List<Column> columns;
  private final List<Filter> conjuncts = new ArrayList<>();
  private boolean exact = true;

  /** Conditions on any other than these columns are left out. */
  public SafeFilter(Filter filter, List<Column> columns) {
    this.columns = columns;
    List<Filter> all = operands(safe(filter, false), true);
    int terms = 0;
    for (Filter conjunct : all) {
      if (terms + terms(conjunct) > MOST_TERMS) {
        exact = false;
      } else if (!isImplied(conjunct, all)) {
        conjuncts.add(conjunct);
        terms += terms(conjunct);
      }
    }
  }

  /** A literal that means the same in the service as a value of this column, if there is one. */
  public static Optional<String> literalSql(Object literal, Column column) {
    return Optional.ofNullable(asValueOf(column.type(), literal))
        .map(value -> FilterText.SQL.literal(value, column.name(), List.of(column)));
  }

  public boolean isEmpty() {
    return conjuncts.isEmpty();
  }

  /** Whether nothing was left out, so that it keeps the same rows as the whole filter. */
  public boolean isExact() {
    return exact;
  }

  /**
   * Whether it has a condition other than IS NOT NULL. Engines add those to every join, and they
   * skip few rows.
   */
  public boolean isSelective() {
    return conjuncts.stream().anyMatch(each -> notNullColumn(each) == null);
  }

  /** For a WHERE clause, beside other conditions under AND. Empty if nothing is safe. */
  public String toSql() {
    return FilterText.SQL.allOf(conjuncts, columns);
  }

  /** For a read session of the Storage API. */
  public String toPredicate() {
    return FilterText.STORAGE.allOf(conjuncts, columns);
  }

  /** The condition, or its negation, with NOT only directly above IN and IS NULL. */
  private Filter safe(Filter filter, boolean negated) {
    if (filter instanceof Filter.Not not) {
      return safe(not.operand(), !negated);
    } else if (filter instanceof Filter.And and) {
      return junction(and.operands(), !negated, negated);
    } else if (filter instanceof Filter.Or or) {
      return junction(or.operands(), negated, negated);
    } else if (filter instanceof Filter.Comparison comparison) {
      return comparison(comparison, negated);
    } else if (filter instanceof Filter.In in) {
      return in(in, negated);
    } else if (filter instanceof Filter.IsNull test) {
      Column column = column(test.column());
      if (column != null && hasPlainNulls(column.type())) {
        Filter isNull = new Filter.IsNull(column.name());
        return negated ? new Filter.Not(isNull) : isNull;
      }
    }
    return leftOut();
  }

  private Filter junction(List<Filter> given, boolean needsAll, boolean negated) {
    List<Filter> operands =
        given.stream()
            .flatMap(each -> operands(safe(each, negated), needsAll).stream())
            .distinct()
            .toList();
    if (!needsAll && (operands.isEmpty() || operands.contains(Filter.ALL))) {
      return leftOut();
    }
    operands = needsAll ? operands : withLists(operands);
    if (operands.size() == 1) {
      return operands.get(0);
    }
    return needsAll ? new Filter.And(operands) : new Filter.Or(operands);
  }

  /** Turns alternative equalities on one column into an IN. Flink passes an IN as such an OR. */
  private List<Filter> withLists(List<Filter> alternatives) {
    Map<String, Set<Object>> lists = new LinkedHashMap<>();
    List<Filter> others = new ArrayList<>();
    for (Filter each : alternatives) {
      if (each instanceof Filter.Comparison test && test.operator() == Filter.Operator.EQUAL) {
        lists.computeIfAbsent(test.column(), unused -> new HashSet<>()).add(test.literal());
      } else if (each instanceof Filter.In in) {
        lists.computeIfAbsent(in.column(), unused -> new HashSet<>()).addAll(in.literals());
      } else {
        others.add(each);
      }
    }
    return Stream.concat(
            lists.entrySet().stream()
                .map(list -> in(new Filter.In(list.getKey(), list.getValue()), false)),
            others.stream())
        .toList();
  }

  private Filter comparison(Filter.Comparison given, boolean negated) {
    Column column = column(given.column());
    Object literal = column == null ? null : asValueOf(column.type(), given.literal());
    return column == null || literal == null
        ? leftOut()
        : new Filter.Comparison(
            column.name(), negated ? given.operator().negated() : given.operator(), literal);
  }

  private Filter in(Filter.In given, boolean negated) {
    Column column = column(given.column());
    if (column == null || given.literals().isEmpty()) {
      return leftOut();
    }
    NavigableSet<Object> values = new TreeSet<>();
    for (Object literal : given.literals()) {
      Object value = asValueOf(column.type(), literal);
      if (value == null) {
        return leftOut();
      }
      values.add(value);
    }
    if (values.size() == 1) {
      return comparison(
          new Filter.Comparison(column.name(), Filter.Operator.EQUAL, values.first()), negated);
    } else if (values.size() <= LONGEST_LIST) {
      Filter in = new Filter.In(column.name(), values);
      return negated ? new Filter.Not(in) : in;
    }
    exact = false;
    return negated
        ? Filter.ALL
        : new Filter.And(
            List.of(
                new Filter.Comparison(
                    column.name(), Filter.Operator.GREATER_OR_EQUAL, values.first()),
                new Filter.Comparison(
                    column.name(), Filter.Operator.LESS_OR_EQUAL, values.last())));
  }

  private Filter leftOut() {
    exact = false;
    return Filter.ALL;
  }

  private @Nullable Column column(String name) {
    int index = Columns.indexOf(columns, name);
    return index < 0 ? null : columns.get(index);
  }

  /** Null unless the column could hold the literal, so that the service converts neither side. */
  private static @Nullable Object asValueOf(McType type, Object literal) {
    return switch (type.kind()) {
      case TINYINT -> integer(literal, Byte.MAX_VALUE);
      case SMALLINT -> integer(literal, Short.MAX_VALUE);
      case INT -> integer(literal, Integer.MAX_VALUE);
      case BIGINT -> integer(literal, Long.MAX_VALUE);
      case DECIMAL -> type.isWideDecimal() ? null : decimal(literal, type);
      case DATE ->
          literal instanceof LocalDate date
                  && date.getYear() >= FIRST_YEAR
                  && date.getYear() <= LAST_YEAR
              ? date
              : null;
      case STRING, VARCHAR ->
          literal instanceof String text
                  && text.length()
                      <= (type.kind() == McType.Kind.STRING
                          ? LONGEST_TEXT
                          : Math.min(LONGEST_TEXT, type.length()))
                  && PLAIN_TEXT.matcher(text).matches()
                  && !text.endsWith(" ")
              ? text
              : null;
      default -> null;
    };
  }

  /** The least value is left out, since its digits overflow before the sign is applied. */
  private static @Nullable Long integer(Object literal, long greatest) {
    return literal instanceof Long number && number >= -greatest && number <= greatest
        ? number
        : null;
  }

  private static @Nullable BigDecimal decimal(Object literal, McType type) {
    Object number = literal instanceof Long whole ? BigDecimal.valueOf(whole) : literal;
    if (!(number instanceof BigDecimal exact)
        || exact.stripTrailingZeros().scale() > type.scale()) {
      return null;
    }
    BigDecimal scaled = exact.setScale(type.scale(), RoundingMode.UNNECESSARY);
    return scaled.precision() <= type.precision() ? scaled : null;
  }

  /**
   * Whether IS NULL is unambiguous. JSON has its own null, a wide DECIMAL may be nan, and a struct
   * may have only NULL fields.
   */
  private static boolean hasPlainNulls(McType type) {
    return type.isSupported()
        && type.children().isEmpty()
        && type.kind() != McType.Kind.JSON
        && !type.isWideDecimal();
  }

  private static List<Filter> operands(Filter filter, boolean ofAnd) {
    if (ofAnd && filter instanceof Filter.And and) {
      return and.operands();
    }
    return !ofAnd && filter instanceof Filter.Or or ? or.operands() : List.of(filter);
  }

  private static int terms(Filter filter) {
    if (filter instanceof Filter.And || filter instanceof Filter.Or) {
      return operands(filter, filter instanceof Filter.And).stream()
          .mapToInt(SafeFilter::terms)
          .sum();
    } else if (filter instanceof Filter.Not not) {
      return terms(not.operand());
    }
    return filter instanceof Filter.In in ? in.literals().size() : 1;
  }

  /**
   * Whether it is an IS NOT NULL on a column that is also compared. Spark adds one for every
   * comparison.
   */
  private static boolean isImplied(Filter conjunct, List<Filter> all) {
    String column = notNullColumn(conjunct);
    return all.stream()
        .anyMatch(other -> other instanceof Filter.Comparison test && test.column().equals(column));
  }

  private static @Nullable String notNullColumn(Filter filter) {
    return filter instanceof Filter.Not not && not.operand() instanceof Filter.IsNull test
        ? test.column()
        : null;
  }
}
