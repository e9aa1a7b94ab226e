package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.MemoryBudget;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.flink.convert.BatchRows;
import java.util.List;
import java.util.Locale;

/**
 * Reads a whole table for lookups. Every load plans anew, so {@code max_pt()} follows the table.
 */
final class LookupLoader {
  /** For all lookups of the JVM. Flink's own state and buffers need the rest. */
  static final MemoryBudget HALF_THE_HEAP = new MemoryBudget(Runtime.getRuntime().maxMemory() / 2);

  private final ScanSpec scan;
  private final int[] keyFields;
  private final MemoryBudget budget;
  private final long mostBytes;

  /**
   * @param reloads whether two copies must fit, as they do during a reload
   */
  LookupLoader(ScanSpec scan, int[] keyFields, MemoryBudget budget, boolean reloads) {
    this.scan = scan;
    this.keyFields = keyFields;
    this.budget = budget;
    mostBytes = reloads ? budget.total() / 2 : budget.total();
  }

  LookupRows load(MaxCompute service) {
    List<MaxComputeSplit> splits = scan.plan(service, ScanKind.LOOKUP, partition -> true, 1);
    long total = splits.stream().mapToLong(each -> each.split().plannedRows()).sum();
    boolean counted = splits.stream().allMatch(each -> each.split().rowCount().isPresent());
    LookupRows rows = new LookupRows(scan.fields(), keyFields, budget, mostBytes);
    try {
      if (counted && total > mostBytes / rows.leastRowBytes()) {
        throw tooLarge(total, "at least", (double) total * rows.leastRowBytes());
      }
      if (!splits.isEmpty()) {
        read(service, splits, total, rows);
      }
      rows.finish();
      return rows;
    } catch (RuntimeException | Error e) {
      rows.close();
      throw e;
    }
  }

  private void read(MaxCompute service, List<MaxComputeSplit> splits, long total, LookupRows into) {
    Projection projection = scan.projection(splits.get(0));
    BatchRows batch = new BatchRows(projection, scan.fields(), scan.zone());
    try (ScanReader reader = new ScanReader(service, projection.download())) {
      for (MaxComputeSplit each : splits) {
        for (reader.open(each.split()); batch.refill(reader, each.split().partition()); ) {
          for (int i = 0; i < batch.size(); i++) {
            if (!into.add(batch.row(i))) {
              // An estimate may be too low.
              long all = Math.max(total, into.rows());
              throw tooLarge(all, "about", (double) into.bytes() / Math.max(1, into.rows()) * all);
            }
          }
        }
      }
    }
  }

  private MaxComputeException tooLarge(long rows, String precision, double bytes) {
    return new MaxComputeException(
            String.format(
                Locale.ROOT,
                "Cannot hold %s for lookups: its %,d rows need %s %,.0f MB. This one may take %,d MB, and all lookups of a TaskManager share %,d MB, half of its heap."
                    + " Select fewer columns, narrow the table with 'partition' or 'query', raise taskmanager.memory.task.heap.size, or use a regular join.",
                this,
                rows,
                precision,
                Math.ceil(bytes / (1 << 20)),
                mostBytes >> 20,
                budget.total() >> 20))
        .permanent();
  }

  @Override
  public String toString() {
    return scan.relation() == null ? "the query's result" : scan.relation().toString();
  }
}
