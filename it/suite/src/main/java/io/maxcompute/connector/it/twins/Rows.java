package io.maxcompute.connector.it.twins;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.it.driver.Result;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares rows in any order, by a text that is the same only for the same values. */
final class Rows {
  private Rows() {}

  /** Says how the results differ, if they do. */
  static Optional<String> difference(Result maxCompute, Result own) {
    if (!names(maxCompute).equals(names(own))) {
      return Optional.of(
          "MaxCompute has the columns %s, and the engine's own has %s"
              .formatted(maxCompute.columns(), own.columns()));
    }
    List<String> extra = texts(minus(maxCompute.rows(), own.rows()));
    List<String> missing = texts(minus(own.rows(), maxCompute.rows()));
    return extra.isEmpty() && missing.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "of %s, only MaxCompute has %s, and only the engine's own has %s"
                .formatted(own.columns(), extra, missing));
  }

  /** The same for a LIMIT without an order, which may give any of the rows. */
  static Optional<String> difference(Result maxCompute, Result all, int limit) {
    List<List<@Nullable Object>> others = minus(all.rows(), maxCompute.rows());
    List<List<@Nullable Object>> preferred = minus(all.rows(), others);
    preferred.addAll(others);
    return difference(
        maxCompute,
        new Result(all.columns(), preferred.subList(0, Math.min(limit, preferred.size()))));
  }

  /** Takes away one row for each that is the same. */
  static List<List<@Nullable Object>> minus(
      List<List<@Nullable Object>> rows, List<List<@Nullable Object>> others) {
    List<String> left = new ArrayList<>(texts(others));
    List<List<@Nullable Object>> rest = new ArrayList<>();
    for (List<@Nullable Object> row : rows) {
      if (!left.remove(text(row))) {
        rest.add(row);
      }
    }
    return rest;
  }

  /** The named columns in this order. */
  static Result select(Result result, List<String> columns) {
    List<Integer> positions = columns.stream().map(name -> position(result, name)).toList();
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (List<@Nullable Object> row : result.rows()) {
      List<@Nullable Object> values = new ArrayList<>();
      positions.forEach(position -> values.add(row.get(position)));
      rows.add(values);
    }
    return new Result(columns, rows);
  }

  /** Whether a row has all these partition values, with numbers compared as numbers. */
  static boolean anyHas(Result result, Map<String, String> values) {
    return result.rows().stream()
        .anyMatch(
            row ->
                values.entrySet().stream()
                    .allMatch(
                        key -> isValue(row.get(position(result, key.getKey())), key.getValue())));
  }

  static boolean isValue(@Nullable Object value, String spelling) {
    return value instanceof Number number
        ? number.longValue() == Long.parseLong(spelling)
        : String.valueOf(value).stripTrailing().equals(spelling.stripTrailing());
  }

  static int position(Result result, String column) {
    return names(result).indexOf(column.toLowerCase(Locale.ROOT));
  }

  /** MaxCompute's names have no case. */
  static List<String> names(Result result) {
    return result.columns().stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  static List<String> texts(List<List<@Nullable Object>> rows) {
    return rows.stream().map(Rows::text).toList();
  }

  static String text(@Nullable Object value) {
    if (value instanceof List<?> list) {
      return list.stream().map(Rows::text).collect(joining(", ", "(", ")"));
    } else if (value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(entry -> text(entry.getKey()) + ": " + text(entry.getValue()))
          .sorted()
          .collect(joining(", ", "{", "}"));
    } else if (value instanceof byte[] bytes) {
      return "X'" + HexFormat.of().formatHex(bytes) + "'";
    } else if (value instanceof BigDecimal decimal) {
      return decimal.stripTrailingZeros().toPlainString();
    } else if (value instanceof String string) {
      return "'" + string.replace("'", "''") + "'";
    }
    return value == null ? "NULL" : value.toString();
  }
}
