package io.maxcompute.connector.it.twins.generate;

import java.util.List;

/**
 * A column's type together with the values that it may hold. A column can therefore be copied to
 * any other of an equal type.
 *
 * @param sql its name in the engine
 * @param stored its name in MaxCompute
 * @param values a few literals, so that filters and joins often match
 * @param parts the element; the key and the value; or the fields
 */
record Type(Family family, String sql, String stored, List<String> values, List<Column> parts) {
  enum Family {
    BOOLEAN,
    INTEGER,
    DECIMAL,
    FLOAT,
    TEXT,
    /** Text that a cast to a number never fails on. */
    DIGITS,
    BINARY,
    DATE,
    TIME,
    ARRAY,
    MAP,
    STRUCT
  }

  boolean isNested() {
    return !parts.isEmpty();
  }

  boolean isText() {
    return family == Family.TEXT || family == Family.DIGITS;
  }

  /** Whether grouping and sorting give one answer. With NaN and -0.0, the rows' order decides. */
  boolean isExact() {
    return !isNested() && family != Family.FLOAT && family != Family.BINARY;
  }
}
