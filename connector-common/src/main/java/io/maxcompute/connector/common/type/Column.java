package io.maxcompute.connector.common.type;

import java.io.Serializable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A column of a table, or a field of a struct. */
public final class Column implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final McType type;
  private final boolean nullable;
  private final @Nullable String comment;
  private final @Nullable String generateExpression;

  public Column(String name, McType type) {
    this(name, type, true, null);
  }

  public Column(String name, McType type, boolean nullable, @Nullable String comment) {
    this(name, type, nullable, comment, null);
  }

  private Column(
      String name,
      McType type,
      boolean nullable,
      @Nullable String comment,
      @Nullable String generateExpression) {
    this.generateExpression = generateExpression;
    this.name = name;
    this.type = type;
    this.nullable = nullable;
    this.comment = comment;
  }

  public String name() {
    return name;
  }

  public McType type() {
    return type;
  }

  public boolean nullable() {
    return nullable;
  }

  public @Nullable String comment() {
    return comment;
  }

  /** The SQL from which the service derives this column's values; null for an ordinary column. */
  public @Nullable String generateExpression() {
    return generateExpression;
  }

  public Column generatedBy(String expression) {
    return new Column(name, type, nullable, comment, expression);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Column that
        && name.equals(that.name)
        && type.equals(that.type)
        && nullable == that.nullable
        && Objects.equals(comment, that.comment)
        && Objects.equals(generateExpression, that.generateExpression);
  }

  @Override
  public int hashCode() {
    return Objects.hash(name, type, nullable, comment, generateExpression);
  }

  @Override
  public String toString() {
    return name + " " + type + (nullable ? "" : " NOT NULL");
  }
}
