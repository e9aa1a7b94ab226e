package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.commit.NotPublishedException;
import io.maxcompute.connector.common.commit.UpsertCommit;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.upsert.UpsertCommitter;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.common.write.upsert.UpsertWriter;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies the records to a Delta table in their order, so that the last of a key wins unless a
 * sequence column says otherwise.
 */
final class Upsert {
  private final Run run;
  private final UpsertSpec spec;
  private final UploadState state;

  Upsert(Run run, UpsertSpec spec) {
    this.run = run;
    this.spec = spec;
    state = new UploadState(run.session());
  }

  /**
   * Finishes the commits that earlier runs began, without reading files.
   *
   * @return whether every partition is published
   */
  boolean recoverCommit() throws IOException {
    List<PendingUpsert> earlier = state.upserts().orElse(List.of());
    try (UpsertCommitter committer = new UpsertCommitter(run.service())) {
      List<PendingUpsert> published = published(earlier);
      committer.abort(earlier.stream().filter(session -> !published.contains(session)).toList());
      if (published.isEmpty()) {
        return false;
      }
      committer.commitAgain(spec, published);
      return partitions(published).equals(partitions(earlier));
    }
  }

  /**
   * A resumed upsert sends everything again, which leaves the same rows. It does not commit a
   * partition that is published, where others may have changed those rows since.
   */
  BlockParser run(LoadContext load) throws IOException {
    BlockParser parser = new BlockParser(load, "upsert", true);
    try (UpsertWriter writer =
            new UpsertWriter(run.service(), spec, run.host().temporaryDirectory());
        UpsertCommitter committer = new UpsertCommitter(run.service())) {
      read(load, parser, writer);
      Optional<List<PendingUpsert>> earlier = state.upserts();
      List<PendingUpsert> sessions = new ArrayList<>(published(earlier.orElse(List.of())));
      Set<PartitionSpec> done = partitions(sessions);
      Map<Boolean, List<PendingUpsert>> repeated =
          writer.flush().stream()
              .collect(Collectors.partitioningBy(session -> done.contains(partition(session))));
      committer.abort(Objects.requireNonNull(repeated.get(true)));
      List<PendingUpsert> fresh = Objects.requireNonNull(repeated.get(false));
      sessions.addAll(fresh);
      try {
        state.beginUpserts(sessions);
        committer.commit(spec, sessions);
      } catch (IOException | MaxComputeException e) {
        committer.abort(fresh);
        if (e instanceof NotPublishedException && earlier.isEmpty()) {
          state.cancelUpserts();
        }
        throw e;
      }
    }
    return parser;
  }

  private void read(LoadContext load, BlockParser parser, UpsertWriter writer) throws IOException {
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
            long discarded = parser.parse(block, watched);
            run.reporter().step("upsert block read, " + block.describe(discarded));
          }
          return true;
        });
    load.inputs().checkNotModified();
    if (load.needsExistingPartitions()) {
      load.checkPartitions(partitions.stream().map(spec.write()::partitionOf).toList());
    }
  }

  private List<PendingUpsert> published(List<PendingUpsert> sessions) {
    return sessions.stream()
        .filter(session -> new UpsertCommit(run.service(), session).state().isPastCommit())
        .toList();
  }

  private Set<PartitionSpec> partitions(List<PendingUpsert> sessions) {
    return sessions.stream().map(this::partition).collect(Collectors.toSet());
  }

  private PartitionSpec partition(PendingUpsert session) {
    return spec.table().canonical(session.target().partition());
  }
}
