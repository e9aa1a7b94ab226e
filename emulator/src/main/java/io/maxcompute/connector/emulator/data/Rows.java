package io.maxcompute.connector.emulator.data;

import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** An immutable sequence of rows, in segments that need not be in memory. */
public final class Rows {
  public static final Rows EMPTY = new Rows(List.of());

  /** Gives the batches that hold a range of a segment's rows. */
  private interface Source {
    Iterator<Batch> read(long from, long to);
  }

  private record Segment(long count, long bytes, Source source) {}

  private final List<Segment> segments;
  private final long count;
  private final long bytes;

  private Rows(List<Segment> segments) {
    this.segments = segments;
    this.count = segments.stream().mapToLong(Segment::count).sum();
    this.bytes = segments.stream().mapToLong(Segment::bytes).sum();
  }

  public static Rows of(List<Batch> batches) {
    long count = batches.stream().mapToLong(Batch::rows).sum();
    long bytes = batches.stream().mapToLong(Batch::bytes).sum();
    return new Rows(List.of(new Segment(count, bytes, (from, to) -> range(batches, from, to))));
  }

  /** Rows that are decoded when first read, and again after memory has run short. */
  public static Rows encoded(long count, long bytes, Supplier<List<Batch>> decoder) {
    Source source =
        new Source() {
          private SoftReference<List<Batch>> decoded = new SoftReference<>(null);

          @Override
          public synchronized Iterator<Batch> read(long from, long to) {
            List<Batch> batches = decoded.get();
            if (batches == null) {
              batches = decoder.get();
              decoded = new SoftReference<>(batches);
            }
            return range(batches, from, to);
          }
        };
    return new Rows(List.of(new Segment(count, bytes, source)));
  }

  /** Rows that are computed from their number whenever they are read. */
  public static Rows generated(
      List<Field> fields, long count, LongFunction<? extends List<?>> row) {
    long rowBytes = BatchBuilder.build(fields, List.of(row.apply(0))).get(0).bytes();
    Source source =
        (from, to) ->
            flatten(
                LongStream.iterate(from, at -> at < to, at -> at + Batch.MAX_ROWS).iterator(),
                at -> {
                  LongStream numbers = LongStream.range(at, Math.min(to, at + Batch.MAX_ROWS));
                  return BatchBuilder.build(fields, numbers.mapToObj(row).toList()).iterator();
                });
    return new Rows(List.of(new Segment(count, count * rowBytes, source)));
  }

  public static Rows concat(Collection<Rows> parts) {
    return new Rows(parts.stream().flatMap(part -> part.segments.stream()).toList());
  }

  public long count() {
    return count;
  }

  /** The size in storage. */
  public long bytes() {
    return bytes;
  }

  /** The same rows, with each batch changed as it is read. */
  public Rows map(UnaryOperator<Batch> change) {
    Source source =
        (from, to) -> flatten(read(from, to).iterator(), b -> List.of(change.apply(b)).iterator());
    return new Rows(List.of(new Segment(count, bytes, source)));
  }

  /** At most the first {@code limit} rows. */
  public Rows limit(long limit) {
    if (limit >= count) {
      return this;
    }
    long share = (long) ((double) bytes * limit / count);
    return new Rows(List.of(new Segment(limit, share, (from, to) -> read(from, to).iterator())));
  }

  public Iterable<Batch> read() {
    return read(0, count);
  }

  /** The rows {@code from} up to {@code to}, as far as they exist. */
  public Iterable<Batch> read(long from, long to) {
    List<Supplier<Iterator<Batch>>> parts = new ArrayList<>();
    long start = 0;
    for (Segment segment : segments) {
      long first = Math.max(from - start, 0);
      long end = Math.min(to - start, segment.count);
      if (first < end) {
        parts.add(() -> segment.source.read(first, end));
      }
      start += segment.count;
    }
    return () -> flatten(parts.iterator(), Supplier::get);
  }

  /** Every row as Java values, with NULL in the fields added since it was written. */
  public List<List<@Nullable Object>> values(List<Field> fields) {
    List<Integer> all = Field.positions(fields);
    List<List<@Nullable Object>> values = new ArrayList<>();
    for (Batch stored : read()) {
      Batch batch = stored.select(fields, all);
      for (int row = batch.from(); row < batch.to(); row++) {
        values.add(batch.row(row));
      }
    }
    return values;
  }

  private static Iterator<Batch> range(List<Batch> batches, long from, long to) {
    List<Batch> slices = new ArrayList<>();
    long start = 0;
    for (Batch batch : batches) {
      long first = Math.max(from - start, 0);
      long end = Math.min(to - start, batch.rows());
      if (first < end) {
        slices.add(batch.slice((int) first, (int) (end - first)));
      }
      start += batch.rows();
    }
    return slices.iterator();
  }

  /** Unlike a stream's {@code flatMap}, never holds more than one batch. */
  private static <T> Iterator<Batch> flatten(Iterator<T> parts, Function<T, Iterator<Batch>> open) {
    return new Iterator<>() {
      private Iterator<Batch> current = Collections.emptyIterator();

      @Override
      public boolean hasNext() {
        while (!current.hasNext() && parts.hasNext()) {
          current = open.apply(parts.next());
        }
        return current.hasNext();
      }

      @Override
      public Batch next() {
        return hasNext() ? current.next() : Collections.<Batch>emptyIterator().next();
      }
    };
  }
}
