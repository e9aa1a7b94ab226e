package io.maxcompute.connector.common.write.stream;

import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Appends the rows of one task of a stream. It has no state: a flush hands everything on. */
public interface StreamWriter extends RowSink, AutoCloseable {
  /** How often to call {@link #tick}. */
  Duration TICK = Duration.ofSeconds(1);

  /** All of it goes to the {@link StreamCommitter}, before that prepares the checkpoint. */
  record Output(List<PendingSession> sessions, List<HeldRows> held, WriterReport report) {}

  /**
   * The writer for {@code sink.delivery-guarantee}. It sends nothing until it has a row.
   *
   * @param interval the time between checkpoints
   */
  static StreamWriter open(
      MaxCompute service, WriteSpec spec, Path spoolDirectory, Duration interval, int writers) {
    check(service.settings(), spec);
    return isAtLeastOnce(service.settings())
        ? new StreamUploadWriter(service, spec, spoolDirectory)
        : new BudgetedWriter(
            service, spec, spoolDirectory, BlockBudget.ofWriter(interval, writers), writers);
  }

  static boolean isAtLeastOnce(Settings settings) {
    return settings.get(Options.DELIVERY_GUARANTEE) == Options.Delivery.AT_LEAST_ONCE;
  }

  /** Refuses a table that the stream cannot append to. It sends nothing. */
  static void check(Settings settings, WriteSpec spec) {
    spec.checkUploadable("Write it from a batch job.");
    if (isAtLeastOnce(settings) && spec.table().kind() != TableInfo.Kind.STANDARD) {
      throw new OptionException(
          "Cannot write to %s with sink.delivery-guarantee=at-least-once: stream upload takes no transactional table. Use exactly-once."
              .formatted(spec.table().id()));
    }
  }

  /** As {@link BlockBudget#divideAmong}, for a writer that spends blocks. */
  default void divideBudgetAmong(int streams) {}

  /** Sends what is due by time, and reports an upload that has failed. Call it between rows. */
  void tick();

  /** Waits for the uploads of all rows so far. Call it before each checkpoint, and at the end. */
  Output flush();

  /** Safe from any thread. It may lag. */
  long spooledBytes();

  /** When the oldest unpublished row since the last flush arrived. Safe from any thread. */
  long since();

  /** Drops the rows since the last flush. */
  @Override
  void close();
}
