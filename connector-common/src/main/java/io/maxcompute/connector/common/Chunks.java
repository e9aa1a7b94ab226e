package io.maxcompute.connector.common;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Cuts a list for calls that take only so many items. */
public final class Chunks {
  private Chunks() {}

  /** Consecutive copies of at most {@code size} items. None is empty. */
  public static <T> List<List<T>> of(Collection<T> items, int size) {
    List<T> all = List.copyOf(items);
    List<List<T>> chunks = new ArrayList<>();
    for (int from = 0; from < all.size(); from += size) {
      chunks.add(List.copyOf(all.subList(from, Math.min(all.size(), from + size))));
    }
    return chunks;
  }
}
