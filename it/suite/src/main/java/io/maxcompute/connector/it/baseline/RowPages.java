package io.maxcompute.connector.it.baseline;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** An engine's binary rows, held in this JVM: input that costs a timed write next to nothing. */
public final class RowPages {
  /**
   * Just under 8 MB, so that the garbage collector neither moves a page nor wastes much space on
   * it.
   */
  private static final int PAGE_BYTES = (8 << 20) - 64;

  private static final Map<String, RowPages> NAMED = new ConcurrentHashMap<>();

  private final List<byte[]> pages = new ArrayList<>();
  private int[] lengths = new int[1024];
  private int rows;
  private int used = PAGE_BYTES;

  public static RowPages named(String name) {
    return NAMED.computeIfAbsent(name, absent -> new RowPages());
  }

  public void add(byte[] bytes, int offset, int length) {
    if (used + length > PAGE_BYTES) {
      pages.add(new byte[PAGE_BYTES]);
      used = 0;
    }
    System.arraycopy(bytes, offset, pages.get(pages.size() - 1), used, length);
    used += length;
    lengths = rows == lengths.length ? Arrays.copyOf(lengths, 2 * rows) : lengths;
    lengths[rows++] = length;
  }

  public Cursor cursor() {
    return new Cursor();
  }

  /** Starts before the first row. */
  public final class Cursor {
    private int row = -1;
    private int page;
    private int offset;

    public boolean hasNext() {
      return row + 1 < rows;
    }

    public void next() {
      offset += row < 0 ? 0 : length();
      row++;
      if (offset + length() > PAGE_BYTES) {
        page++;
        offset = 0;
      }
    }

    public byte[] page() {
      return pages.get(page);
    }

    public int offset() {
      return offset;
    }

    public int length() {
      return lengths[row];
    }
  }
}
