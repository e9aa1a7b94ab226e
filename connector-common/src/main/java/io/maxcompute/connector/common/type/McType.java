package io.maxcompute.connector.common.type;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A MaxCompute data type. Two types are equal when their SQL is. */
public final class McType implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A type without its parameters. */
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
    STRUCT,
    UNSUPPORTED
  }

  public static final int MAX_CHAR_LENGTH = 255;
  public static final int MAX_VARCHAR_LENGTH = 65_535;
  public static final int MAX_DECIMAL_PRECISION = 76;

  public static final McType BOOLEAN = plain(Kind.BOOLEAN);
  public static final McType TINYINT = plain(Kind.TINYINT);
  public static final McType SMALLINT = plain(Kind.SMALLINT);
  public static final McType INT = plain(Kind.INT);
  public static final McType BIGINT = plain(Kind.BIGINT);
  public static final McType FLOAT = plain(Kind.FLOAT);
  public static final McType DOUBLE = plain(Kind.DOUBLE);
  public static final McType STRING = plain(Kind.STRING);
  public static final McType JSON = plain(Kind.JSON);
  public static final McType BINARY = plain(Kind.BINARY);
  public static final McType DATE = plain(Kind.DATE);
  public static final McType DATETIME = plain(Kind.DATETIME);
  public static final McType TIMESTAMP = plain(Kind.TIMESTAMP);
  public static final McType TIMESTAMP_NTZ = plain(Kind.TIMESTAMP_NTZ);

  /** DECIMAL without parameters: 36 integer and 18 fraction digits, or nan or an infinity. */
  public static final McType LEGACY_DECIMAL = new McType(Kind.DECIMAL, "DECIMAL", 54, 18);

  private final Kind kind;
  private final String sql;
  private final int size;
  private final int scale;
  // An array, because Kryo cannot rebuild the JDK's immutable lists.
  private final Column[] children;

  private McType(Kind kind, String sql, int size, int scale, Column... children) {
    this.kind = kind;
    this.sql = sql;
    this.size = size;
    this.scale = scale;
    this.children = children;
  }

  private static McType plain(Kind kind) {
    return new McType(kind, kind.name(), 0, 0);
  }

  static McType unsupported(String sql) {
    return new McType(Kind.UNSUPPORTED, sql, 0, 0);
  }

  /** Parses a SQL type. Whatever is not understood becomes {@link Kind#UNSUPPORTED}. */
  public static McType parse(String sql) {
    return TypeParser.parse(sql);
  }

  public static McType decimal(int precision, int scale) {
    String sql = "DECIMAL(" + precision + "," + scale + ")";
    require(
        precision >= 1 && precision <= MAX_DECIMAL_PRECISION && scale >= 0 && scale <= precision,
        sql,
        "the precision must be 1 to 76, and the scale 0 to the precision");
    return new McType(Kind.DECIMAL, sql, precision, scale);
  }

  public static McType varchar(int length) {
    return text(Kind.VARCHAR, length, MAX_VARCHAR_LENGTH);
  }

  /** CHAR(length). */
  public static McType character(int length) {
    return text(Kind.CHAR, length, MAX_CHAR_LENGTH);
  }

  private static McType text(Kind kind, int length, int maxLength) {
    String sql = kind + "(" + length + ")";
    require(length >= 1 && length <= maxLength, sql, "the length must be 1 to " + maxLength);
    return new McType(kind, sql, length, 0);
  }

  public static McType array(McType element) {
    return new McType(Kind.ARRAY, "ARRAY<" + element + ">", 0, 0, new Column("element", element));
  }

  public static McType map(McType key, McType value) {
    return new McType(
        Kind.MAP,
        "MAP<" + key + "," + value + ">",
        0,
        0,
        new Column("key", key, false, null),
        new Column("value", value));
  }

  /** Keeps only the fields' names and types: a struct's fields are always nullable. */
  public static McType struct(List<Column> fields) {
    String sql =
        fields.stream()
            .map(field -> "`" + field.name().replace("`", "``") + "`:" + field.type())
            .collect(joining(",", "STRUCT<", ">"));
    require(!fields.isEmpty(), sql, "a struct needs a field");
    return new McType(
        Kind.STRUCT,
        sql,
        0,
        0,
        fields.stream()
            .map(field -> new Column(field.name(), field.type()))
            .toArray(Column[]::new));
  }

  private static void require(boolean valid, String sql, String rule) {
    if (!valid) {
      throw new MaxComputeException("MaxCompute has no type " + sql + ": " + rule + ".");
    }
  }

  public Kind kind() {
    return kind;
  }

  /** The type as DDL spells it, with struct field names in back-quotes. */
  public String toSql() {
    return sql;
  }

  /** A DECIMAL's number of digits. */
  public int precision() {
    return size;
  }

  /** A DECIMAL's number of fraction digits. */
  public int scale() {
    return scale;
  }

  /** The most characters in a CHAR or VARCHAR. */
  public int length() {
    return size;
  }

  public boolean isLegacyDecimal() {
    return equals(LEGACY_DECIMAL);
  }

  /** Whether this is a DECIMAL of over 38 digits, as the legacy one is. Those are held as text. */
  public boolean isWideDecimal() {
    return kind == Kind.DECIMAL && size > 38;
  }

  public McType element() {
    return child(Kind.ARRAY, 0);
  }

  public McType key() {
    return child(Kind.MAP, 0);
  }

  public McType value() {
    return child(Kind.MAP, 1);
  }

  /** A struct's fields. */
  public List<Column> fields() {
    expect(Kind.STRUCT);
    return children();
  }

  /** An array's element, a map's key and value, or a struct's fields; otherwise empty. */
  public List<Column> children() {
    return List.of(children);
  }

  /** Whether this type and every type inside it can be read and written. */
  public boolean isSupported() {
    return kind != Kind.UNSUPPORTED
        && Arrays.stream(children).allMatch(child -> child.type().isSupported());
  }

  private McType child(Kind expected, int index) {
    expect(expected);
    return children[index].type();
  }

  private void expect(Kind expected) {
    if (kind != expected) {
      throw new IllegalStateException(sql + " is not " + expected);
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof McType that && sql.equals(that.sql);
  }

  @Override
  public int hashCode() {
    return sql.hashCode();
  }

  @Override
  public String toString() {
    return sql;
  }
}
