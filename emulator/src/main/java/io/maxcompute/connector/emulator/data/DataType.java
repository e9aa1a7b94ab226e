package io.maxcompute.connector.emulator.data;

import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * A MaxCompute type.
 *
 * @param size the length of a CHAR or VARCHAR, or a DECIMAL's precision, 0 if it declares none
 * @param children an array's element, a map's key and value, or a struct's fields
 */
public record DataType(Kind kind, int size, int scale, List<Field> children) {
  /** The family of a type. */
  public enum Kind {
    BOOLEAN,
    TINYINT,
    SMALLINT,
    INT,
    BIGINT,
    FLOAT,
    DOUBLE,
    DECIMAL,
    STRING,
    VARCHAR,
    CHAR,
    JSON,
    BINARY,
    DATE,
    DATETIME,
    TIMESTAMP,
    TIMESTAMP_NTZ,
    ARRAY,
    MAP,
    STRUCT
  }

  public static DataType of(Kind kind) {
    return sized(kind, 0, 0);
  }

  public static DataType sized(Kind kind, int size, int scale) {
    return new DataType(kind, size, scale, List.of());
  }

  public static DataType array(DataType element) {
    return new DataType(Kind.ARRAY, 0, 0, List.of(new Field("element", element)));
  }

  public static DataType map(DataType key, DataType value) {
    return new DataType(Kind.MAP, 0, 0, List.of(new Field("key", key), new Field("value", value)));
  }

  public static DataType struct(List<Field> fields) {
    return new DataType(Kind.STRUCT, 0, 0, List.copyOf(fields));
  }

  public DataType child(int index) {
    return children.get(index).type();
  }

  /** The type of an array's element, or a struct's field, at this position. */
  public DataType part(int position) {
    return child(kind == Kind.ARRAY ? 0 : position);
  }

  public boolean isInteger() {
    return kind == Kind.TINYINT || kind == Kind.SMALLINT || kind == Kind.INT || kind == Kind.BIGINT;
  }

  public boolean isTime() {
    return kind == Kind.DATE
        || kind == Kind.DATETIME
        || kind == Kind.TIMESTAMP
        || kind == Kind.TIMESTAMP_NTZ;
  }

  public boolean isText() {
    return kind == Kind.STRING || kind == Kind.VARCHAR || kind == Kind.CHAR || kind == Kind.JSON;
  }

  /** Whether this is a DECIMAL that 128 bits cannot hold, which is stored as text. */
  public boolean isWideDecimal() {
    return kind == Kind.DECIMAL && (size == 0 || size > 38);
  }

  /** The digits of a DECIMAL. One without parameters has 54. */
  public int decimalPrecision() {
    return size == 0 ? 54 : size;
  }

  /** The fraction digits of a DECIMAL. One without parameters has 18. */
  public int decimalScale() {
    return size == 0 ? 18 : scale;
  }

  /** Whether this type, or one nested in it, passes the test. */
  public boolean contains(Predicate<DataType> test) {
    return test.test(this) || children.stream().anyMatch(child -> child.type().contains(test));
  }

  /** The bytes that a stored value takes, or 0 if that varies. */
  public int width() {
    return switch (kind) {
      case BOOLEAN, TINYINT -> 1;
      case SMALLINT -> 2;
      case INT, FLOAT, DATE -> 4;
      case BIGINT, DOUBLE, DATETIME -> 8;
      case TIMESTAMP, TIMESTAMP_NTZ -> 16;
      case DECIMAL -> isWideDecimal() ? 0 : 16;
      case STRING, VARCHAR, CHAR, JSON, BINARY, ARRAY, MAP, STRUCT -> 0;
    };
  }

  /** The type as the service prints it. */
  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return switch (kind) {
      case DECIMAL -> size == 0 ? name : name + "(" + size + "," + scale + ")";
      case CHAR, VARCHAR -> name + "(" + size + ")";
      case ARRAY -> "array<" + child(0) + ">";
      case MAP -> "map<" + child(0) + "," + child(1) + ">";
      case STRUCT ->
          children.stream()
              .map(field -> field.name() + ":" + field.type())
              .collect(Collectors.joining(",", "struct<", ">"));
      default -> name;
    };
  }
}
