package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MemoryBudget;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Rows by their key, as Flink's binary rows in pages, with no object for each. One thread adds them
 * and calls {@link #finish}. After that any thread may search, each with its own {@link Keys}.
 */
final class LookupRows implements AutoCloseable {
  /** Small enough to be an ordinary object for the garbage collector. */
  private static final int PAGE_BYTES = 256 << 10;

  // Each row follows the address of the next in its bucket, its key's hash, and its size.
  private static final int HASH = 8;
  private static final int SIZE = 12;
  private static final int HEADER_BYTES = 16;
  private static final long NONE = -1;

  /** Gives the key of a row in a form whose bytes can be compared. */
  static final class Keys {
    private final ProjectedRowData projection;
    private final RowDataSerializer ofRows;
    private final RowDataSerializer ofProbes;

    Keys(RowType fields, int[] keyFields) {
      LogicalType[] types =
          Arrays.stream(keyFields)
              .mapToObj(fields::getTypeAt)
              .map(type -> type.copy(true))
              .toArray(LogicalType[]::new);
      projection = ProjectedRowData.from(keyFields);
      ofRows = new RowDataSerializer(types);
      ofProbes = new RowDataSerializer(types);
    }

    private BinaryRowData of(RowData row) {
      return ofRows.toBinaryRow(projection.replaceRow(row));
    }
  }

  private final int arity;
  private final RowDataSerializer serializer;
  private final Keys keys;
  private final MemoryBudget budget;
  private final long mostBytes;
  private final List<MemorySegment> pages = new ArrayList<>();
  private long[] buckets = {NONE};
  private long last = NONE;
  private int used = PAGE_BYTES;
  private long rows;
  private long bytes;
  private long reserved;

  LookupRows(RowType fields, int[] keyFields, MemoryBudget budget, long mostBytes) {
    arity = fields.getFieldCount();
    serializer = new RowDataSerializer(fields);
    keys = new Keys(fields, keyFields);
    this.budget = budget;
    this.mostBytes = mostBytes;
  }

  /** What a row takes even if its values have no length. */
  long leastRowBytes() {
    return (long) HEADER_BYTES + Long.BYTES + BinaryRowData.calculateFixPartSizeInBytes(arity);
  }

  /** Copies the row, or returns false if there is no room. */
  boolean add(RowData row) {
    BinaryRowData binary = serializer.toBinaryRow(row);
    int size = HEADER_BYTES + binary.getSizeInBytes();
    boolean needsPage = size > PAGE_BYTES - used;
    int pageBytes = Math.max(PAGE_BYTES, size);
    if (!take(Long.BYTES + (needsPage ? pageBytes : 0))) {
      return false;
    }
    if (needsPage) {
      pages.add(MemorySegmentFactory.wrap(new byte[pageBytes]));
      used = 0;
    }
    MemorySegment page = pages.get(pages.size() - 1);
    // Until the end, all rows are in one chain.
    page.putLong(used, last);
    page.putInt(used + HASH, keys.of(binary).hashCode());
    page.putInt(used + SIZE, binary.getSizeInBytes());
    binary.getSegments()[0].copyTo(
        binary.getOffset(), page, used + HEADER_BYTES, binary.getSizeInBytes());
    last = (long) (pages.size() - 1) << Integer.SIZE | used;
    used += size;
    rows++;
    return true;
  }

  /** Builds the index, with a bucket for each row. */
  void finish() {
    buckets = new long[(int) Math.max(1, Math.min(rows, 1 << 30))];
    Arrays.fill(buckets, NONE);
    for (long address = last; address != NONE; ) {
      MemorySegment page = page(address);
      long earlier = page.getLong((int) address);
      int bucket = Math.floorMod(page.getInt((int) address + HASH), buckets.length);
      page.putLong((int) address, buckets[bucket]);
      buckets[bucket] = address;
      address = earlier;
    }
  }

  /** The rows with this key, in the order in which they were added. */
  List<RowData> find(RowData key, Keys own) {
    BinaryRowData wanted = own.ofProbes.toBinaryRow(key);
    int hash = wanted.hashCode();
    List<RowData> found = new ArrayList<>();
    for (long address = buckets[Math.floorMod(hash, buckets.length)];
        address != NONE;
        address = page(address).getLong((int) address)) {
      MemorySegment page = page(address);
      if (page.getInt((int) address + HASH) == hash) {
        BinaryRowData row = new BinaryRowData(arity);
        row.pointTo(page, (int) address + HEADER_BYTES, page.getInt((int) address + SIZE));
        if (own.of(row).equals(wanted)) {
          // The next operator may change the row's kind, or keep it beyond a reload.
          found.add(row.copy());
        }
      }
    }
    return found;
  }

  long rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  /** Gives the memory back to the budget. A search under way is not disturbed. */
  @Override
  public void close() {
    budget.release(reserved);
    reserved = 0;
  }

  private boolean take(long more) {
    if (bytes + more > mostBytes) {
      return false;
    }
    if (bytes + more > reserved) {
      long step = Math.max(PAGE_BYTES, bytes + more - reserved);
      if (!budget.tryReserve(step)) {
        return false;
      }
      reserved += step;
    }
    bytes += more;
    return true;
  }

  private MemorySegment page(long address) {
    return pages.get((int) (address >>> Integer.SIZE));
  }
}
