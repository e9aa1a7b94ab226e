package io.maxcompute.connector.common.read;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Statement;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Runs a query of the connector's own that answers with one row or none. */
public final class QueryRow {
  private QueryRow() {}

  public static Optional<List<@Nullable Object>> of(MaxCompute service, Statement query) {
    Relation result = Relation.of(service, service.sql().run(query.repeatable()));
    Projection all = Projection.all(result);
    Batch batch = new Batch(all.download());
    try (ScanReader reader = new ScanReader(service, all.download())) {
      for (ReadSplit split :
          new ScanPlanner(service, result, all).planQuietly(List.of(PartitionSpec.NONE), 1, 1)) {
        reader.open(split);
        if (reader.next(batch)) {
          return Optional.of(batch.row(0));
        }
      }
    }
    return Optional.empty();
  }
}
