package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.read.split.Transport;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that a stream has taken on, as its checkpoint keeps them. They are known by name
 * rather than by position, so a late partition with an early name is read too.
 *
 * <p>A recent one has its change time and row count. Of an old one only the name is kept, which
 * takes no room while names count up.
 */
public final class TakenPartitions {
  public static final TakenPartitions NONE = new TakenPartitions(List.of(), PartitionNames.NONE, 0);

  private static final int VERSION = 2;
  private static final long UNCOUNTED = -1;

  /**
   * A partition that the stream has taken on, and the rows that it had then.
   *
   * @param stamp its change time in the listing
   * @param transport by which they were counted; null if there were none, or version 1 stored it
   */
  public record Taken(
      PartitionSpec partition, long stamp, long rows, @Nullable Transport transport) {
    /** For messages about another count, which another transport may explain. */
    public String describeRows() {
      if (rows == UNCOUNTED) {
        return "an unknown number of rows";
      }
      return rows + " rows" + (transport == Transport.STORAGE ? " in the Storage API" : "");
    }
  }

  private final List<Taken> recent;
  private final PartitionNames old;

  /** An old partition with this change time or a later one has changed since it was read. */
  private final long oldBefore;

  private TakenPartitions(List<Taken> recent, PartitionNames old, long oldBefore) {
    this.recent = List.copyOf(recent);
    this.old = old;
    this.oldBefore = oldBefore;
  }

  /** In the order in which they were taken. */
  public List<Taken> recent() {
    return recent;
  }

  public TakenPartitions plus(List<Taken> more) {
    return new TakenPartitions(
        Stream.concat(recent.stream(), more.stream()).toList(), old, oldBefore);
  }

  PartitionNames names() {
    return old.plus(recent.stream().map(Taken::partition).toList());
  }

  boolean isOld(PartitionSpec partition) {
    return old.contains(partition);
  }

  long oldBefore() {
    return oldBefore;
  }

  /** Takes these change times as known. An old partition becomes recent again, at the front. */
  TakenPartitions withStamps(Map<PartitionSpec, Long> stamps) {
    Map<PartitionSpec, Long> left = new HashMap<>(stamps);
    Deque<Taken> all = new ArrayDeque<>();
    for (Taken each : recent) {
      long stamp = Objects.requireNonNullElse(left.remove(each.partition()), each.stamp());
      all.add(new Taken(each.partition(), stamp, each.rows(), each.transport()));
    }
    left.forEach((partition, stamp) -> all.addFirst(new Taken(partition, stamp, UNCOUNTED, null)));
    return new TakenPartitions(List.copyOf(all), old, oldBefore);
  }

  /** Keeps only the names of these recent ones, which had not changed since {@code before}. */
  TakenPartitions aged(Set<PartitionSpec> partitions, long before) {
    return new TakenPartitions(
        recent.stream().filter(each -> !partitions.contains(each.partition())).toList(),
        old.plus(partitions),
        Math.max(oldBefore, before));
  }

  public byte[] toBytes() {
    return StoredForm.toBytes(
        VERSION,
        this,
        (all, out) -> {
          StoredForm.writeList(recent, out, TakenPartitions::writeTaken);
          old.write(out);
          out.writeLong(oldBefore);
        });
  }

  public static TakenPartitions fromBytes(byte[] bytes) {
    return StoredForm.fromBytes(
        "the partitions that a stream has read",
        bytes,
        Map.of(
            1,
            in -> NONE.plus(StoredForm.readList(in, each -> readTaken(each, false))),
            VERSION,
            in ->
                new TakenPartitions(
                    StoredForm.readList(in, each -> readTaken(each, true)),
                    PartitionNames.read(in),
                    in.readLong())));
  }

  private static void writeTaken(Taken taken, DataOutput out) throws IOException {
    taken.partition().write(out);
    out.writeLong(taken.stamp());
    out.writeLong(taken.rows());
    out.writeUTF(taken.transport() == null ? "" : taken.transport().name());
  }

  private static Taken readTaken(DataInput in, boolean hasTransport) throws IOException {
    PartitionSpec partition = PartitionSpec.read(in);
    long stamp = in.readLong();
    long rows = in.readLong();
    String transport = hasTransport ? in.readUTF() : "";
    return new Taken(
        partition, stamp, rows, transport.isEmpty() ? null : Transport.valueOf(transport));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TakenPartitions that
        && recent.equals(that.recent)
        && old.equals(that.old)
        && oldBefore == that.oldBefore;
  }

  @Override
  public int hashCode() {
    return Objects.hash(recent, old, oldBefore);
  }
}
