package io.maxcompute.connector.it.twins.generate;

/** A column, or a part of a nested type. */
record Column(String name, Type type, boolean nullable) {
  String sql() {
    return "`" + name + "`";
  }
}
