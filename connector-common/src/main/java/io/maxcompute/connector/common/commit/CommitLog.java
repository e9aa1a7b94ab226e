package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TablePartition;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one line that a successful commit logs. Make it when the commit starts. */
public final class CommitLog {
  private static final Logger LOG = LoggerFactory.getLogger(CommitLog.class);

  private final long start = System.nanoTime();

  /** For sessions on the table itself. Logs nothing if there is none. */
  public void committed(List<PendingSession> uploads, List<PendingUpsert> upserts) {
    List<TablePartition> targets =
        Stream.concat(
                uploads.stream().map(each -> each.session().target()),
                upserts.stream().map(PendingUpsert::target))
            .toList();
    if (!targets.isEmpty()) {
      List<String> ids =
          Stream.concat(
                  uploads.stream().map(each -> each.session().id()),
                  upserts.stream().map(PendingUpsert::id))
              .toList();
      log(
          targets.get(0).table(),
          targets.stream().map(TablePartition::partition).toList(),
          uploads,
          upserts,
          "sessions=[" + ListText.abridged(ids) + "]");
    }
  }

  /** For sessions on a staging table, which the named job published. */
  public void inserted(
      TableId table,
      Collection<PartitionSpec> partitions,
      List<PendingSession> uploads,
      String job) {
    log(table, partitions, uploads, List.of(), "job=" + job);
  }

  private void log(
      TableId table,
      Collection<PartitionSpec> partitions,
      List<PendingSession> uploads,
      List<PendingUpsert> upserts,
      String publisher) {
    LOG.info(
        "Committed the write to {}: partitions={}, rows={}, bytes={}, {}, time={} ms",
        table,
        partitions.stream().filter(partition -> !partition.isEmpty()).distinct().count(),
        uploads.stream().mapToLong(PendingSession::rows).sum()
            + upserts.stream().mapToLong(PendingUpsert::rows).sum(),
        uploads.stream().mapToLong(PendingSession::bytes).sum()
            + upserts.stream().mapToLong(PendingUpsert::bytes).sum(),
        publisher,
        TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start));
  }
}
