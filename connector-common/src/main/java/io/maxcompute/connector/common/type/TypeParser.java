package io.maxcompute.connector.common.type;

import static java.util.stream.Collectors.toUnmodifiableMap;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses SQL type names. The SDK's parser would fail a whole schema over one unknown type. */
final class TypeParser {
  private static final int MAX_DEPTH = 100;
  private static final Pattern SIZED =
      Pattern.compile("(DECIMAL|VARCHAR|CHAR)\\s*\\(\\s*(\\d{1,9})\\s*(?:,\\s*(\\d{1,9})\\s*)?\\)");
  private static final Pattern NESTED = Pattern.compile("(?is)(ARRAY|MAP|STRUCT)\\s*<(.*)>");
  private static final Pattern FIELD =
      Pattern.compile("(?s)\\s*(?:`((?:[^`]++|``)++)`|([^`:]+?))\\s*:(.*)");
  private static final Map<String, McType> PLAIN =
      Stream.of(
              McType.BOOLEAN,
              McType.TINYINT,
              McType.SMALLINT,
              McType.INT,
              McType.BIGINT,
              McType.FLOAT,
              McType.DOUBLE,
              McType.LEGACY_DECIMAL,
              McType.STRING,
              McType.JSON,
              McType.BINARY,
              McType.DATE,
              McType.DATETIME,
              McType.TIMESTAMP,
              McType.TIMESTAMP_NTZ)
          .collect(toUnmodifiableMap(McType::toSql, type -> type));

  private TypeParser() {}

  static McType parse(String sql) {
    return parse(sql, 0);
  }

  private static McType parse(String sql, int depth) {
    String text = sql.strip();
    Matcher nested = NESTED.matcher(text);
    McType type =
        nested.matches() && depth < MAX_DEPTH
            ? nested(nested.group(1).toUpperCase(Locale.ROOT), split(nested.group(2)), depth + 1)
            : scalar(text.toUpperCase(Locale.ROOT));
    return type == null ? McType.unsupported(text) : type;
  }

  private static @Nullable McType scalar(String text) {
    Matcher sized = SIZED.matcher(text);
    if (!sized.matches()) {
      return PLAIN.get(text);
    }
    int size = Integer.parseInt(sized.group(2));
    String scale = sized.group(3);
    try {
      if (sized.group(1).equals("DECIMAL")) {
        return McType.decimal(size, scale == null ? 0 : Integer.parseInt(scale));
      }
      if (scale != null) {
        return null;
      }
      return sized.group(1).equals("CHAR") ? McType.character(size) : McType.varchar(size);
    } catch (MaxComputeException outOfRange) {
      return null;
    }
  }

  private static @Nullable McType nested(String name, List<String> parts, int depth) {
    if (name.equals("ARRAY")) {
      return parts.size() == 1 ? McType.array(parse(parts.get(0), depth)) : null;
    }
    if (name.equals("MAP")) {
      return parts.size() == 2
          ? McType.map(parse(parts.get(0), depth), parse(parts.get(1), depth))
          : null;
    }
    List<Column> fields = new ArrayList<>();
    for (String part : parts) {
      Matcher field = FIELD.matcher(part);
      if (!field.matches()) {
        return null;
      }
      String quoted = field.group(1);
      fields.add(
          new Column(
              quoted == null ? field.group(2) : quoted.replace("``", "`"),
              parse(field.group(3), depth)));
    }
    return McType.struct(fields);
  }

  /** Splits at the commas outside brackets and back-quotes. */
  private static List<String> split(String text) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int open = 0;
    boolean quoted = false;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      quoted ^= c == '`';
      if (quoted) {
        continue;
      }
      if (c == '<' || c == '(') {
        open++;
      } else if (c == '>' || c == ')') {
        open--;
      } else if (c == ',' && open == 0) {
        parts.add(text.substring(start, i));
        start = i + 1;
      }
    }
    parts.add(text.substring(start));
    return parts;
  }
}
