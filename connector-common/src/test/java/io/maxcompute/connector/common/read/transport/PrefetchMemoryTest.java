package io.maxcompute.connector.common.read.transport;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.MemoryBudget;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.split.RowRange;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.wire.WireFormat;
import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PrefetchMemoryTest extends OnEmulator {
  private static final long BUDGET = 8 << 20;
  private static final int ROWS = 400_000;

  private final MemoryBudget budget = new MemoryBudget(BUDGET);
  private final PrefetchMemory memory = new PrefetchMemory(budget);

  @Test
  void readersShareOneBudgetAndEachStillGetsEveryRow() {
    EMULATOR.generate("t", "", ROWS, id -> Emulator.row(id, "v" + id));
    MaxCompute service = connect();
    Relation table = Jobs.relation(service, "t");
    RowRange all = (RowRange) Jobs.plan(service, table, Projection.all(table)).get(0);
    List<RangeReader> readers =
        Stream.generate(
                () ->
                    new RangeReader(service, new TunnelProtocol(service, WireFormat.ARROW), memory))
            .limit(3)
            .toList();
    Batch batch = new Batch(table.columns());

    // The first reader takes most of the budget before the others come.
    long[] rows = new long[readers.size()];
    for (int i = 0; i < readers.size(); i++) {
      readers.get(i).open(all, table.columns());
      for (int batches = 0; batches < 2 && readers.get(i).next(batch, 0); batches++) {
        rows[i] += batch.rowCount();
      }
    }
    long ahead =
        Thread.getAllStackTraces().keySet().stream()
            .filter(thread -> thread.getName().equals("maxcompute-download"))
            .count();
    assertThat(ahead).isLessThanOrEqualTo(7);
    assertThat(budget.tryReserve(BUDGET / 4)).isFalse();

    for (int i = 0; i < readers.size(); i++) {
      while (readers.get(i).next(batch, 0)) {
        assertThat(batch.column(0).get(0)).isEqualTo(rows[i]);
        rows[i] += batch.rowCount();
      }
      readers.get(i).close();
    }
    assertThat(rows).containsOnly(ROWS);
    // Seven requests ahead for the first, and at most a few for each of the others.
    assertThat(EMULATOR.requests(Operation.READ)).hasSizeGreaterThanOrEqualTo(10);
    assertThat(budget.tryReserve(BUDGET)).isTrue();
  }
}
