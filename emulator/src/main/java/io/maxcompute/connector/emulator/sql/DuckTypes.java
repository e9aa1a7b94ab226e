package io.maxcompute.connector.emulator.sql;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonNull;
import com.google.gson.JsonObject;
import com.google.gson.JsonPrimitive;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Types and values between MaxCompute and DuckDB. Values cross as text, which DuckDB casts, so that
 * neither the JVM's zone nor the JDBC driver's calendar can change them.
 */
final class DuckTypes {
  private static final Pattern BLOB_BYTE = Pattern.compile("\\\\x(\\p{XDigit}{2})");

  private DuckTypes() {}

  static String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  static String name(DataType type) {
    return spell(type, DuckTypes::leaf);
  }

  /** The same nesting, with text for every value. */
  static String textName(DataType type) {
    return spell(type, leaf -> "VARCHAR");
  }

  /** Reads the name of one of DuckDB's types. */
  static DataType parse(Tokens in) {
    String name = in.next().lower();
    DataType type =
        switch (name) {
          case "boolean", "tinyint", "smallint", "float", "double", "date", "json" ->
              DataType.of(Kind.valueOf(name.toUpperCase(Locale.ROOT)));
          case "integer" -> DataType.of(Kind.INT);
          case "bigint", "hugeint", "ubigint", "uinteger" -> DataType.of(Kind.BIGINT);
          case "varchar", "null" -> DataType.of(Kind.STRING);
          case "blob" -> DataType.of(Kind.BINARY);
          case "timestamp_ms", "timestamp_s" -> DataType.of(Kind.DATETIME);
          case "timestamp", "timestamp_ns" -> DataType.of(Kind.TIMESTAMP);
          case "decimal" -> {
            List<Integer> sizes = new ArrayList<>();
            in.eachInParentheses(() -> sizes.add(in.integer()));
            yield DataType.sized(Kind.DECIMAL, sizes.get(0), sizes.get(1));
          }
          case "map" -> {
            List<DataType> parts = new ArrayList<>();
            in.eachInParentheses(() -> parts.add(parse(in)));
            yield DataType.map(parts.get(0), parts.get(1));
          }
          case "struct" -> {
            List<Field> fields = new ArrayList<>();
            in.eachInParentheses(() -> fields.add(new Field(in.next().lower(), parse(in))));
            yield DataType.struct(fields);
          }
          default -> throw ServiceError.unsupported("a result of the type " + name);
        };
    while (in.accept("[", "]")) {
      type = DataType.array(type);
    }
    return type;
  }

  /** Casts a column of {@link #toText} values to their type. */
  static String castText(String column, DataType type) {
    return column
        + (type.children().isEmpty() ? "" : "::JSON::" + textName(type))
        + "::"
        + name(type);
  }

  /** A value as text; a nested one as JSON whose leaves are strings. */
  static String toText(Object value, DataType type) {
    if (!type.children().isEmpty()) {
      return toJson(value, type).toString();
    } else if (value instanceof byte[] bytes) {
      if (type.kind() != Kind.BINARY) {
        throw ServiceError.unsupported("computing with text that is not UTF-8");
      }
      return HexFormat.of().withPrefix("\\x").formatHex(bytes);
    } else if (value instanceof Instant time) {
      return toText(LocalDateTime.ofInstant(time, ZoneOffset.UTC), type);
    }
    return value instanceof LocalDateTime time
        ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time)
        : value.toString();
  }

  private static JsonElement toJson(@Nullable Object value, DataType type) {
    JsonObject object = new JsonObject();
    if (value instanceof List<?> elements && type.kind() == Kind.ARRAY) {
      JsonArray array = new JsonArray();
      elements.forEach(element -> array.add(toJson(element, type.child(0))));
      return array;
    } else if (value instanceof List<?> fields) {
      for (int i = 0; i < fields.size(); i++) {
        object.add(type.children().get(i).name(), toJson(fields.get(i), type.child(i)));
      }
      return object;
    } else if (value instanceof Map<?, ?> entries) {
      entries.forEach((k, v) -> object.add(toText(k, type.child(0)), toJson(v, type.child(1))));
      return object;
    }
    return value == null ? JsonNull.INSTANCE : new JsonPrimitive(toText(value, type));
  }

  static @Nullable Object fromText(@Nullable Object value, DataType type) throws SQLException {
    if (value instanceof java.sql.Array array) {
      return parts((Object[]) array.getArray(), type);
    } else if (value instanceof java.sql.Struct struct) {
      return parts(struct.getAttributes(), type);
    } else if (value instanceof Map<?, ?> texts) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (Map.Entry<?, ?> text : texts.entrySet()) {
        entries.put(
            fromText(text.getKey(), type.child(0)), fromText(text.getValue(), type.child(1)));
      }
      return entries;
    }
    return value == null ? null : leafFromText(value.toString(), type);
  }

  private static Object leafFromText(String text, DataType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.parseBoolean(text);
      case FLOAT -> Float.parseFloat(floating(text));
      case DOUBLE -> Double.parseDouble(floating(text));
      case DECIMAL -> new BigDecimal(text);
      case BINARY ->
          BLOB_BYTE
              .matcher(text)
              .replaceAll(
                  hex ->
                      Matcher.quoteReplacement(
                          Character.toString(Integer.parseInt(hex.group(1), 16))))
              .getBytes(StandardCharsets.ISO_8859_1);
      case DATE -> LocalDate.parse(iso(text));
      case DATETIME, TIMESTAMP -> LocalDateTime.parse(iso(text)).toInstant(ZoneOffset.UTC);
      case TIMESTAMP_NTZ -> LocalDateTime.parse(iso(text));
      default -> text;
    };
  }

  /** DuckDB calls the year 0000 the year 1 BC. */
  private static String iso(String time) {
    return time.replaceFirst("^0001(.{6}) \\(BC\\)", "0000$1").replace(' ', 'T');
  }

  private static String floating(String text) {
    return text.replace("nan", "NaN").replace("inf", "Infinity");
  }

  private static List<@Nullable Object> parts(Object[] texts, DataType type) throws SQLException {
    List<@Nullable Object> parts = new ArrayList<>();
    for (Object text : texts) {
      parts.add(fromText(text, type.part(parts.size())));
    }
    return parts;
  }

  private static String spell(DataType type, Function<DataType, String> leaf) {
    return switch (type.kind()) {
      case ARRAY -> spell(type.child(0), leaf) + "[]";
      case MAP -> "MAP(" + spell(type.child(0), leaf) + ", " + spell(type.child(1), leaf) + ")";
      case STRUCT ->
          type.children().stream()
              .map(field -> quote(field.name()) + " " + spell(field.type(), leaf))
              .collect(Collectors.joining(", ", "STRUCT(", ")"));
      default -> leaf.apply(type);
    };
  }

  private static String leaf(DataType type) {
    return switch (type.kind()) {
      case STRING, VARCHAR, CHAR, JSON -> "VARCHAR";
      case BINARY -> "BLOB";
      case DATETIME -> "TIMESTAMP_MS";
      case TIMESTAMP, TIMESTAMP_NTZ -> "TIMESTAMP_NS";
      case DECIMAL ->
          "DECIMAL(%s,%s)".formatted(type.isWideDecimal() ? 38 : type.size(), type.decimalScale());
      default -> type.kind().name();
    };
  }
}
