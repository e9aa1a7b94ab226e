package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.upsert.PendingUpsert;
import io.maxcompute.connector.common.upsert.UpsertCommitter;
import io.maxcompute.connector.common.upsert.UpsertSpec;
import io.maxcompute.connector.common.upsert.UpsertWriter;
import io.maxcompute.connector.common.write.RowSink;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Applies the records to a Delta table in their order, so that the last of a key wins. */
final class Upsert {
  private Upsert() {}

  /** A resumed upsert sends everything again, which leaves the same rows. */
  static Pass run(Load load, UpsertSpec spec) throws IOException {
    Run run = load.run();
    Pass pass = new Pass(load, "upsert", true);
    try (UpsertWriter writer =
            new UpsertWriter(run.service(), spec, run.host().temporaryDirectory());
        UpsertCommitter committer = new UpsertCommitter(run.service())) {
      Set<List<@Nullable String>> partitions = new HashSet<>();
      RowSink watched =
          new RowSink() {
            @Override
            public BatchBuilder beginRow(List<? extends @Nullable String> dynamicValues) {
              if (!partitions.contains(dynamicValues)) {
                partitions.add(new ArrayList<>(dynamicValues));
              }
              return writer.beginRow(dynamicValues);
            }

            @Override
            public void endRow() {
              writer.endRow();
            }
          };
      Splitter.split(
          load,
          BlockUpload.blockBytes(load),
          block -> {
            try (block) {
              long discarded = pass.parse(block, watched);
              run.reporter()
                  .step(
                      "upsert block read, block id: "
                          + block.number()
                          + (discarded > 0 ? " [bad " + discarded + "]" : ""));
            }
            return true;
          });
      load.inputs().checkUntouched();
      load.checkPartitions(partitions.stream().map(spec.write()::partitionOf).toList());
      List<PendingUpsert> sessions = writer.flush();
      try {
        committer.commit(spec, sessions);
      } catch (MaxComputeException e) {
        committer.abort(sessions);
        throw e;
      }
    }
    return pass;
  }
}
