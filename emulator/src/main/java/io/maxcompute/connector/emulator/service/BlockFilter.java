package io.maxcompute.connector.emulator.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Values;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The predicate of a Storage API session. It sees only each block's least and greatest values and
 * whether it has NULLs.
 */
final class BlockFilter {
  private static final Pattern TOKEN =
      Pattern.compile(
          "`(?:[^`]|``)++`|(?i:date)?'(?:[^'\\\\]|\\\\')*+'|-?\\d+(?:\\.\\d+)?(?!\\w)|\\w+|[<>!]=|\\S");
  private static final Map<String, String> OPPOSITES =
      Map.of("=", "!=", "!=", "=", "<", ">=", ">=", "<", ">", "<=", "<=", ">");

  /** One column of one block. Values are numbers, or text with a character for each byte. */
  private static final class Summary {
    @Nullable Object least;
    @Nullable Object greatest;
    boolean hasNulls;
    boolean hasValues;
  }

  /** Tells from the summaries, by column, whether a row of the block may match. */
  private interface Test extends Predicate<IntFunction<Summary>> {}

  private final List<Field> fields;
  private final Deque<String> tokens = new ArrayDeque<>();
  private final Set<String> columns = new HashSet<>();
  private final Test test;

  /** Refuses a predicate that it cannot use on these data columns. */
  BlockFilter(String predicate, List<Field> fields) {
    this.fields = fields;
    TOKEN.matcher(predicate).results().map(MatchResult::group).forEach(tokens::add);
    test = anyOf(false);
    if (!tokens.isEmpty()) {
      throw unusable(next());
    }
  }

  Set<String> columns() {
    return columns;
  }

  boolean mayMatch(Iterable<Batch> block) {
    Map<Integer, Summary> summaries = new HashMap<>();
    return test.test(
        position -> summaries.computeIfAbsent(position, unused -> summarise(block, position)));
  }

  private Test anyOf(boolean negated) {
    return chain("or", () -> chain("and", () -> term(negated), negated), !negated);
  }

  private Test chain(String keyword, Supplier<Test> operand, boolean oneIsEnough) {
    List<Test> operands = new ArrayList<>();
    do {
      operands.add(operand.get());
    } while (accept(keyword));
    return block ->
        oneIsEnough
            ? operands.stream().anyMatch(each -> each.test(block))
            : operands.stream().allMatch(each -> each.test(block));
  }

  private Test term(boolean negated) {
    if (accept("not")) {
      return term(!negated);
    } else if (accept("(")) {
      Test inner = anyOf(negated);
      expect(")");
      return inner;
    }
    String name = next();
    int position = Field.indexOf(fields, name.replaceFirst("^`(.*)`$", "$1").replace("``", "`"));
    if (position < 0) {
      throw unusable(name);
    }
    Field field = fields.get(position);
    columns.add(field.name());
    if (accept("is")) {
      boolean wantsValues = accept("not") != negated;
      expect("null");
      return block ->
          wantsValues ? block.apply(position).hasValues : block.apply(position).hasNulls;
    }
    boolean excludes = accept("not") != negated;
    if (accept("in")) {
      expect("(");
      Test list = chain(",", () -> comparison(position, excludes ? "!=" : "="), !excludes);
      expect(")");
      return list;
    }
    String operator = next();
    String opposite = OPPOSITES.get(operator);
    if (opposite == null || excludes != negated) {
      throw unusable(operator);
    }
    return comparison(position, negated ? opposite : operator);
  }

  private Test comparison(int position, String operator) {
    Object literal = literal(next(), fields.get(position).type());
    return block -> {
      Summary summary = block.apply(position);
      if (summary.least == null || summary.greatest == null) {
        return false;
      }
      int least = compare(summary.least, literal);
      int greatest = compare(summary.greatest, literal);
      return switch (operator) {
        case "=" -> least <= 0 && greatest >= 0;
        case "!=" -> least != 0 || greatest != 0;
        case "<" -> least < 0;
        case "<=" -> least <= 0;
        case ">" -> greatest > 0;
        default -> greatest >= 0;
      };
    };
  }

  private static Object literal(String token, DataType type) {
    if (isNumber(type) && token.matches("-?\\d+(\\.\\d+)?")) {
      return new BigDecimal(token);
    } else if (type.kind() == DataType.Kind.DATE
        && token.matches("(?i)date'\\d{4}-\\d\\d-\\d\\d'")) {
      try {
        return BigDecimal.valueOf(LocalDate.parse(token.substring(5, 15)).toEpochDay());
      } catch (DateTimeParseException e) {
        throw unusable(token);
      }
    } else if (isText(type) && token.length() > 1 && token.startsWith("'")) {
      return bytewise(token.substring(1, token.length() - 1).replace("\\'", "'").getBytes(UTF_8));
    }
    throw unusable(token);
  }

  private Summary summarise(Iterable<Batch> block, int position) {
    Summary summary = new Summary();
    for (Batch stored : block) {
      Column column = stored.select(fields, List.of(position)).columns().get(0);
      for (int row = stored.from(); row < stored.to(); row++) {
        summary.hasNulls |= column.isNull(row);
        summary.hasValues |= !column.isNull(row);
        Object value = column.isNull(row) ? null : comparable(column, row);
        if (value != null) {
          summary.least =
              summary.least == null || compare(value, summary.least) < 0 ? value : summary.least;
          summary.greatest =
              summary.greatest == null || compare(value, summary.greatest) > 0
                  ? value
                  : summary.greatest;
        }
      }
    }
    return summary;
  }

  private static @Nullable Object comparable(Column column, int row) {
    DataType type = column.type();
    if (type.isInteger() || type.kind() == DataType.Kind.DATE) {
      return BigDecimal.valueOf(column.getLong(row));
    } else if (isText(type)) {
      return bytewise(column.getBytes(row));
    }
    return isNumber(type) ? Values.get(column, row) : null;
  }

  private static int compare(Object left, Object right) {
    return left instanceof BigDecimal number
        ? number.compareTo((BigDecimal) right)
        : ((String) left).compareTo((String) right);
  }

  private static String bytewise(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }

  private static boolean isNumber(DataType type) {
    return type.isInteger() || (type.kind() == DataType.Kind.DECIMAL && !type.isWideDecimal());
  }

  private static boolean isText(DataType type) {
    return type.kind() == DataType.Kind.STRING || type.kind() == DataType.Kind.VARCHAR;
  }

  private String next() {
    return tokens.isEmpty() ? "its end" : tokens.remove();
  }

  private boolean accept(String token) {
    boolean found = token.equalsIgnoreCase(tokens.peek());
    if (found) {
      tokens.remove();
    }
    return found;
  }

  private void expect(String token) {
    if (!accept(token)) {
      throw unusable(next());
    }
  }

  private static ServiceError unusable(String token) {
    return ServiceError.invalid("The filter predicate cannot be used, at " + token);
  }
}
