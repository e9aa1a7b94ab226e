package io.maxcompute.connector.emulator.data;

import java.util.List;
import java.util.stream.IntStream;

/** A column of a table, or a part of a nested type. */
public record Field(String name, DataType type, boolean nullable, String comment) {
  public Field(String name, DataType type) {
    this(name, type, true, "");
  }

  /** The position of the field of this name, in any case, or -1. */
  public static int indexOf(List<Field> fields, String name) {
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).name.equalsIgnoreCase(name)) {
        return i;
      }
    }
    return -1;
  }

  /** The position of each field: 0, 1 and so on. */
  public static List<Integer> positions(List<Field> fields) {
    return IntStream.range(0, fields.size()).boxed().toList();
  }
}
