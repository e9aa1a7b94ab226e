package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Backoff;
import io.maxcompute.connector.common.http.Failure;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.StreamSession;
import io.maxcompute.connector.common.service.StreamUploads;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.common.write.block.PartitionBlocks;
import io.maxcompute.connector.common.write.block.SpooledBlock;
import io.maxcompute.connector.common.write.partition.TargetPartitions;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Publishes rows by stream upload, at each tick or when a request is full. Nothing can be taken
 * back, so a lost reply or a restart repeats rows.
 */
final class StreamUploadWriter implements StreamWriter {
  /** Before compression. A request is built in memory. */
  private static final long REQUEST_BYTES = 4 << 20;

  private static final long UNUSED_SESSION_NANOS = TimeUnit.MINUTES.toNanos(10);

  private record Used(StreamSession session, long at) {}

  private final MaxCompute service;
  private final WriteSpec spec;
  private final PartitionBlocks blocks;
  private final BackgroundUploads<PartitionSpec> uploads;
  private final Map<PartitionSpec, Used> sessions = new ConcurrentHashMap<>();
  private final Set<PartitionSpec> published = new LinkedHashSet<>();
  private long unsentSince = WriterReport.NO_ROWS;
  private volatile long since = WriterReport.NO_ROWS;

  StreamUploadWriter(MaxCompute service, WriteSpec spec, Path spoolDirectory) {
    uploads = new BackgroundUploads<>(service.settings());
    this.service = service.until(uploads::isClosed);
    this.spec = spec;
    blocks =
        new PartitionBlocks(
            service, service.settings().with(Options.FORMAT, "record"), spec, spoolDirectory);
  }

  @Override
  public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
    return blocks.beginRow(dynamicValues);
  }

  @Override
  public void endRow() {
    blocks.endRow();
    if (unsentSince == WriterReport.NO_ROWS) {
      unsentSince = System.currentTimeMillis();
      since = Math.min(since, unsentSince);
    }
    if (blocks.bytesAdded() >= REQUEST_BYTES) {
      send();
    }
  }

  /** First waits for the requests of the tick before, so that a failure shows soon. */
  @Override
  public void tick() {
    awaitSent();
    send();
  }

  @Override
  public Output flush() {
    send();
    awaitSent();
    Output output =
        new Output(
            List.of(),
            List.of(),
            new WriterReport(WriterReport.NO_ROWS, 0, List.copyOf(published)));
    published.clear();
    return output;
  }

  @Override
  public long spooledBytes() {
    return uploads.bytes();
  }

  @Override
  public long since() {
    return since;
  }

  @Override
  public void close() {
    uploads.close();
    blocks.close();
  }

  private void send() {
    for (Map.Entry<PartitionSpec, Long> each : blocks.largestFirst()) {
      SpooledBlock block = blocks.take(each.getKey());
      uploads.start(block, () -> upload(each.getKey(), block));
    }
    blocks.close();
    unsentSince = WriterReport.NO_ROWS;
  }

  private void awaitSent() {
    published.addAll(uploads.finish());
    since = unsentSince;
    sessions.values().removeIf(used -> System.nanoTime() - used.at() > UNUSED_SESSION_NANOS);
  }

  /** Returns the partition's stored name. */
  private PartitionSpec upload(PartitionSpec partition, SpooledBlock block) {
    byte[] records = records(block);
    Backoff backoff = service.backoff();
    while (true) {
      StreamSession session = session(partition);
      try {
        service.streamUploads().write(session, block.rows(), records);
        return session.target().partition();
      } catch (ServiceException e) {
        if (e.kind() != Failure.THROTTLED) {
          // A new session has the current servers and columns.
          sessions.remove(partition);
        }
        if (StreamUploads.isStale(e) && !backoff.isOver()) {
          backoff.poll("write to " + session);
        } else {
          backoff.pause(e);
        }
      }
    }
  }

  private StreamSession session(PartitionSpec partition) {
    Used known = sessions.get(partition);
    StreamSession session = known == null ? open(partition) : known.session();
    sessions.put(partition, new Used(session, System.nanoTime()));
    return session;
  }

  private StreamSession open(PartitionSpec partition) {
    StreamSession opened =
        service.streamUploads().open(TargetPartitions.prepare(service, spec, partition));
    SchemaCheck.forWrite(opened.target(), spec.table().columns(), opened.columns());
    return opened;
  }

  private byte[] records(SpooledBlock block) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      block.writeTo(out, WireFormat.RECORD, service.settings().get(Options.COMPRESSION));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }
}
