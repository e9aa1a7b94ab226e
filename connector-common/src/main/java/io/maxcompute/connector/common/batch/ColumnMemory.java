package io.maxcompute.connector.common.batch;

import java.util.Arrays;

/**
 * The memory behind a {@link Vector}, for the wire codecs; it applies no value rules. It is either
 * appended to, or {@linkplain #borrow borrows} regions of an Arrow message without copying them.
 */
public final class ColumnMemory {
  private static final int ALWAYS_KEPT_BYTES = 256 << 10;

  final Layout layout;
  final ColumnMemory[] children;
  int count;
  int nullCount;
  // While appending, unused validity bits are kept set, so only a NULL has to touch them.
  byte[] validity = Bytes.EMPTY;
  int validityAt;
  byte[] slots = Bytes.EMPTY;
  int slotsAt;
  byte[] data = Bytes.EMPTY;
  int dataAt;

  /** The last offset: bytes of data, or entries of a list. */
  private int end;

  private int capacity;
  private boolean borrowed;
  private byte[] widened = Bytes.EMPTY;

  ColumnMemory(Layout layout, ColumnMemory[] children) {
    this.layout = layout;
    this.children = children;
  }

  public Layout layout() {
    return layout;
  }

  public int count() {
    return count;
  }

  public int childCount() {
    return children.length;
  }

  public ColumnMemory child(int index) {
    return children[index];
  }

  public void appendBit(boolean value) {
    int row = nextRow();
    int bit = 1 << (row & 7);
    slots[row >> 3] = (byte) (value ? slots[row >> 3] | bit : slots[row >> 3] & ~bit);
  }

  public void appendByte(byte value) {
    int row = nextRow();
    slots[row] = value;
  }

  public void appendShort(short value) {
    int row = nextRow();
    Bytes.putShort(slots, row << 1, value);
  }

  public void appendInt(int value) {
    int row = nextRow();
    Bytes.putInt(slots, row << 2, value);
  }

  public void appendLong(long value) {
    int row = nextRow();
    Bytes.putLong(slots, row << 3, value);
  }

  void appendDecimal(long high, long low) {
    int at = nextRow() << 4;
    Bytes.putLong(slots, at, low);
    Bytes.putLong(slots, at + 8, high);
  }

  public void appendTimestamp(long seconds, int nanos) {
    int at = nextRow() * 12;
    Bytes.putLong(slots, at, seconds);
    Bytes.putInt(slots, at + 8, nanos);
  }

  /** Adds bytes to the value that {@link #endBytes} will complete. */
  public void addBytes(byte[] source, int offset, int length) {
    if (length > data.length - end) {
      data = Bytes.ensure(data, (long) end + length);
    }
    System.arraycopy(source, offset, data, end, length);
    end += length;
  }

  public void endBytes() {
    appendOffset();
  }

  /** Completes a list or struct whose contents were appended to the children. */
  public void endNested() {
    if (layout == Layout.LIST) {
      end = children[0].count;
      appendOffset();
    } else {
      nextRow();
    }
  }

  public void appendNull() {
    int row = count;
    if (layout.hasOffsets()) {
      appendOffset();
    } else if (layout == Layout.BIT) {
      appendBit(false);
    } else {
      nextRow();
      Arrays.fill(slots, row * layout.width(), count * layout.width(), (byte) 0);
      for (ColumnMemory field : children) {
        field.appendNull();
      }
    }
    validity[row >> 3] &= (byte) ~(1 << (row & 7));
    nullCount++;
  }

  private void appendOffset() {
    int row = nextRow();
    Bytes.putInt(slots, (row + 1) << 2, end);
  }

  private int nextRow() {
    if (count == capacity) {
      grow();
    }
    return count++;
  }

  private void grow() {
    capacity = Math.addExact(capacity, Math.max(2, capacity >> 1));
    slots = Arrays.copyOf(slots, Math.toIntExact(layout.slotBytes(capacity)));
    int used = validity.length;
    validity = Arrays.copyOf(validity, (capacity >> 3) + 1);
    Arrays.fill(validity, used, validity.length, (byte) -1);
  }

  /** Drops the appended values from {@code rows} on, and any that is incomplete. */
  public void truncate(int rows) {
    for (int row = rows; row < count && nullCount > 0; row++) {
      if (isNull(row)) {
        validity[row >> 3] |= (byte) (1 << (row & 7));
        nullCount--;
      }
    }
    count = rows;
    end = layout.hasOffsets() && rows > 0 ? offset(rows) : 0;
    for (ColumnMemory child : children) {
      child.truncate(layout == Layout.LIST ? end : rows);
    }
  }

  /**
   * Empties this for appending. With {@code trim}, large and mostly unused buffers are released.
   */
  void clear(boolean trim) {
    if (borrowed || (trim && retainedHere() > ALWAYS_KEPT_BYTES + 4 * usedHere())) {
      dropBuffers();
    } else if (nullCount > 0) {
      Arrays.fill(validity, (byte) -1);
    }
    count = 0;
    nullCount = 0;
    end = 0;
    for (ColumnMemory child : children) {
      child.clear(trim);
    }
  }

  private void dropBuffers() {
    validity = Bytes.EMPTY;
    slots = Bytes.EMPTY;
    data = Bytes.EMPTY;
    validityAt = 0;
    slotsAt = 0;
    dataAt = 0;
    capacity = 0;
    borrowed = false;
  }

  /** Points at regions of {@code body}, which the caller has checked. */
  public void borrow(
      byte[] body, int count, int nullCount, int validityAt, int slotsAt, int dataAt) {
    this.borrowed = true;
    this.validity = body;
    this.slots = body;
    this.data = body;
    this.count = count;
    this.nullCount = nullCount;
    this.validityAt = validityAt;
    this.slotsAt = slotsAt;
    this.dataAt = dataAt;
    this.end = layout.hasOffsets() && count > 0 ? offset(count) : 0;
  }

  /** Turns borrowed slots that count microseconds into those of {@link Layout#TIMESTAMP}. */
  public void widenMicroseconds() {
    widened = Bytes.ensure(widened, layout.slotBytes(count));
    for (int row = 0; row < count; row++) {
      long micros = Bytes.getLong(slots, slotsAt + (row << 3));
      Bytes.putLong(widened, row * 12, Math.floorDiv(micros, 1_000_000));
      Bytes.putInt(widened, row * 12 + 8, Math.floorMod(micros, 1_000_000) * 1000);
    }
    slots = widened;
    slotsAt = 0;
  }

  /** Drops the first of the borrowed values. */
  void dropFirst(int rows) {
    count -= rows;
    if (nullCount > 0) {
      nullCount = count - moveBits(validity, validityAt, rows, count);
    }
    if (layout == Layout.BIT) {
      moveBits(slots, slotsAt, rows, count);
    }
    slotsAt += rows * layout.width();
    if (layout == Layout.STRUCT) {
      for (ColumnMemory field : children) {
        field.dropFirst(rows);
      }
    }
  }

  /** Moves bits to the start of their bitmap, and returns how many of them are set. */
  private static int moveBits(byte[] bytes, int at, int from, int bits) {
    int set = 0;
    for (int i = 0; i < bits; i++) {
      int bit = (bytes[at + ((from + i) >> 3)] >> ((from + i) & 7)) & 1;
      bytes[at + (i >> 3)] = (byte) ((bytes[at + (i >> 3)] & ~(1 << (i & 7))) | (bit << (i & 7)));
      set += bit;
    }
    return set;
  }

  /** A region of an array. */
  public record Region(byte[] array, int offset, int length) {}

  /** The validity bitmap, which is empty when there is no NULL. */
  public Region validityRegion() {
    return new Region(validity, validityAt, nullCount == 0 ? 0 : (count + 7) >> 3);
  }

  public Region slotRegion() {
    int length = (int) layout.slotBytes(count);
    return count == 0
        ? new Region(new byte[length], 0, length)
        : new Region(slots, slotsAt, length);
  }

  public Region dataRegion() {
    return new Region(data, dataAt, end);
  }

  public int nullCount() {
    return nullCount;
  }

  boolean isNull(int row) {
    return nullCount != 0 && (validity[validityAt + (row >> 3)] & (1 << (row & 7))) == 0;
  }

  int offset(int row) {
    return Bytes.getInt(slots, slotsAt + (row << 2));
  }

  /** The least that one more value adds to the size, counting a byte for its validity. */
  public int minValueBytes() {
    int bytes = 1 + layout.width();
    if (layout == Layout.STRUCT) {
      for (ColumnMemory field : children) {
        bytes += field.minValueBytes();
      }
    }
    return bytes;
  }

  long usedBytes() {
    long bytes = usedHere();
    for (ColumnMemory child : children) {
      bytes += child.usedBytes();
    }
    return bytes;
  }

  long retainedBytes() {
    long bytes = retainedHere();
    for (ColumnMemory child : children) {
      bytes += child.retainedBytes();
    }
    return bytes;
  }

  private long usedHere() {
    return count == 0
        ? 0
        : layout.slotBytes(count) + (count >> 3) + (layout == Layout.BYTES ? end : 0);
  }

  private long retainedHere() {
    return borrowed ? 0 : (long) validity.length + slots.length + data.length;
  }
}
