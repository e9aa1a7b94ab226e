package io.maxcompute.connector.emulator.data;

import io.maxcompute.connector.emulator.data.DataType.Kind;
import java.util.Arrays;
import java.util.List;

/**
 * The values of one column, laid out much as Arrow does. A timestamp is its seconds and its
 * nanoseconds, and a DECIMAL its low and high half. Filled by one thread, then only read.
 */
public final class Column {
  private final DataType type;
  private final int width;
  private final Bytes data;
  private final Bytes offsets;
  private final List<Column> children;

  /** A byte for each value up to the last NULL. */
  private final Bytes nulls = new Bytes();

  private int size;

  public Column(DataType type) {
    this(type, 0, new Bytes(), new Bytes(), of(type.children()));
    offsets.addInt(0);
  }

  /** Takes over finished buffers. NULLs are then marked with {@link #markNull}. */
  public Column(DataType type, int size, Bytes data, Bytes offsets, List<Column> children) {
    this.type = type;
    this.width = type.width();
    this.size = size;
    this.data = data;
    this.offsets = offsets;
    this.children = children;
  }

  /** An empty column for each field. */
  public static List<Column> of(List<Field> fields) {
    return fields.stream().map(field -> new Column(field.type())).toList();
  }

  public static Column ofNulls(DataType type, int count) {
    Column column = new Column(type);
    while (column.size < count) {
      column.addNull();
    }
    return column;
  }

  public DataType type() {
    return type;
  }

  public int size() {
    return size;
  }

  public Bytes data() {
    return data;
  }

  public List<Column> children() {
    return children;
  }

  public boolean hasNulls() {
    return nulls.size() > 0;
  }

  public boolean isNull(int row) {
    return row < nulls.size() && nulls.array()[row] != 0;
  }

  /** Where a value starts: in the data, or in the children of an array or map. */
  public int offset(int row) {
    return width > 0 ? row * width : offsets.getInt(row * 4);
  }

  public int length(int row) {
    return offset(row + 1) - offset(row);
  }

  /** A value of at most 8 bytes, or the first half of one of 16. */
  public long getLong(int row) {
    return switch (width) {
      case 1 -> data.array()[row];
      case 2 -> data.array()[2 * row] & 0xff | data.array()[2 * row + 1] << 8;
      case 4 -> data.getInt(4 * row);
      default -> data.getLong(width * row);
    };
  }

  public long getSecondLong(int row) {
    return data.getLong(16 * row + 8);
  }

  public byte[] getBytes(int row) {
    return Arrays.copyOfRange(data.array(), offset(row), offset(row + 1));
  }

  /** Roughly the memory that these rows take. */
  public long bytes(int from, int to) {
    if (width > 0) {
      return (long) width * (to - from);
    }
    long total = 4L * (to - from);
    if (children.isEmpty()) {
      return total + offset(to) - offset(from);
    }
    for (Column child : children) {
      total +=
          type.kind() == Kind.STRUCT
              ? child.bytes(from, to)
              : child.bytes(offset(from), offset(to));
    }
    return total;
  }

  /** Marks a row that follows every row marked so far. */
  public void markNull(int row) {
    nulls.fill(0, row - nulls.size());
    nulls.addByte(1);
  }

  public void addNull() {
    markNull(size);
    if (width > 0) {
      data.fill(0, width);
      size++;
    } else if (children.isEmpty()) {
      offsets.addInt(data.size());
      size++;
    } else {
      if (type.kind() == Kind.STRUCT) {
        children.forEach(Column::addNull);
      }
      endNested();
    }
  }

  public void addLong(long value) {
    switch (width) {
      case 1 -> data.addByte((int) value);
      case 2 -> {
        data.addByte((int) value);
        data.addByte((int) value >> 8);
      }
      case 4 -> data.addInt((int) value);
      default -> data.addLong(value);
    }
    size++;
  }

  /** Adds an integer or a date, unless it is too large for the type. */
  public void addExact(long value) {
    int unused = 64 - 8 * width;
    if (value << unused >> unused != value) {
      throw new BadValueException(value + " is out of range for " + type);
    }
    addLong(value);
  }

  public void addLongs(long first, long second) {
    data.addLong(first);
    data.addLong(second);
    size++;
  }

  /** Adds a value of varying length, padded if this is a CHAR. */
  public void addBytes(byte[] bytes, int offset, int length) {
    data.add(bytes, offset, length);
    if (type.kind() == Kind.CHAR) {
      data.fill(' ', Math.max(0, type.size() - characters(bytes, offset, length)));
    }
    offsets.addInt(data.size());
    size++;
  }

  /** Adds the array, map or struct whose parts were just added to the children. */
  public void endNested() {
    offsets.addInt(children.get(0).size);
    size++;
  }

  /** Copies a value from a column of the same type. */
  public void addFrom(Column source, int row) {
    if (source.isNull(row)) {
      addNull();
    } else if (width > 0) {
      data.add(source.data.array(), row * width, width);
      size++;
    } else if (children.isEmpty()) {
      addBytes(source.data.array(), source.offset(row), source.length(row));
    } else {
      for (int c = 0; c < children.size(); c++) {
        for (int i = source.firstChild(row); i < source.firstChild(row + 1); i++) {
          children.get(c).addFrom(source.children.get(c), i);
        }
      }
      endNested();
    }
  }

  /** The position in the children of a nested value's first part. */
  public int firstChild(int row) {
    return type.kind() == Kind.STRUCT ? row : offset(row);
  }

  /** An empty column with room for a little more than this one holds. */
  Column emptyCopy() {
    Column next =
        new Column(
            type,
            0,
            data.emptyCopy(),
            offsets.emptyCopy(),
            children.stream().map(Column::emptyCopy).toList());
    next.offsets.addInt(0);
    return next;
  }

  void trim() {
    data.trim();
    offsets.trim();
    children.forEach(Column::trim);
  }

  static int characters(byte[] utf8, int offset, int length) {
    int count = 0;
    for (int i = offset; i < offset + length; i++) {
      if ((utf8[i] & 0xc0) != 0x80) {
        count++;
      }
    }
    return count;
  }
}
