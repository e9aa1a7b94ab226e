package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.stream.DoneSchedule;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import io.maxcompute.connector.flink.Restarts;
import io.maxcompute.connector.flink.convert.ChangeCopier;
import io.maxcompute.connector.flink.convert.DeclaredSchema;
import io.maxcompute.connector.flink.convert.RowCopier;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * Where a job's rows go. Making one sends nothing, so it is safe under EXPLAIN.
 *
 * @param fields what each row holds
 * @param columns the data columns that are written: all of them, except in a partial upsert
 */
public record SinkSpec(
    Settings settings, WriteSpec spec, RowType fields, List<Column> columns, ZoneId zone)
    implements Serializable {

  /**
   * Refuses fields that disagree with the table.
   *
   * @param assigned the fields that the statement gives values; an upsert leaves the rest alone
   */
  public static SinkSpec of(
      Settings settings, WriteSpec spec, RowType fields, List<String> assigned, ZoneId zone) {
    boolean upserts = UpsertSpec.appliesTo(spec);
    List<Column> required = upserts ? List.of() : spec.table().columns();
    DeclaredSchema.checkWritable(
        fields, spec.table(), Columns.concat(required, spec.shuffleColumns()));
    return new SinkSpec(
        settings,
        spec.withNullPartition(settings),
        fields,
        upserts ? UpsertSpec.of(spec, assigned).updated() : required,
        zone);
  }

  public boolean upserts() {
    return UpsertSpec.appliesTo(spec);
  }

  /** Whether a row that exists keeps some of its values. */
  public boolean isPartial() {
    return columns.size() < spec.table().columns().size();
  }

  /**
   * The written columns that neither identify a row, decide its partition nor order its changes.
   */
  public List<Column> valueColumns() {
    List<String> key = new ArrayList<>(spec.table().primaryKey());
    TimePartitioning.of(spec.table()).ifPresent(time -> key.add(time.column()));
    Optional.ofNullable(upsertSpec().sequence()).ifPresent(sequence -> key.add(sequence.name()));
    return columns.stream()
        .filter(column -> key.stream().noneMatch(column.name()::equalsIgnoreCase))
        .toList();
  }

  /**
   * Keeps the options that apply under this mode. Others are refused, unless they are a catalog's
   * defaults.
   */
  SinkSpec under(CommitMode mode) {
    Settings applying =
        settings.forOperation(FrontEnd.FLINK, spec.operation(mode == CommitMode.AT_CHECKPOINTS));
    if (mode == CommitMode.AT_CHECKPOINTS) {
      // Called for their checks, so that bad options fail at planning and not in the tasks.
      DoneSchedule.of(applying, spec);
      if (!upserts()) {
        StreamWriter.check(applying, spec);
      }
    }
    SinkSpec applied = new SinkSpec(applying, spec, fields, columns, zone);
    if (upserts()) {
      applied.upsertSpec();
    }
    return applied;
  }

  UpsertSpec upsertSpec() {
    return new UpsertSpec(spec, columns, null).orderedBy(settings);
  }

  /** What a batch task does with each row. */
  Consumer<RowData> into(TaskWriter writer) {
    RowChange change = spec.change();
    if (change == null) {
      RowCopier copier = copier();
      return row -> append(row, copier, writer);
    }
    ChangeCopier copier = new ChangeCopier(fields, spec, change, zone);
    return row -> {
      try {
        copier.write(row, writer);
      } catch (RuntimeException e) {
        throw Restarts.endIfPermanent(e);
      }
    };
  }

  RowCopier copier() {
    return new RowCopier(fields, spec, columns, zone);
  }

  /** SQL refuses a changelog when it plans. A DataStream shows its kinds only as they come. */
  void append(RowData row, RowCopier copier, RowSink sink) {
    if (row.getRowKind() != RowKind.INSERT) {
      throw Restarts.end(
          new MaxComputeException(
              "Cannot write a row of kind "
                  + row.getRowKind()
                  + " to "
                  + this
                  + ": only upserts into a Delta table (transactional, with a primary key) take a changelog."));
    }
    try {
      copier.begin(row, sink);
      sink.endRow();
    } catch (RuntimeException e) {
      throw Restarts.endIfPermanent(e);
    }
  }

  @Override
  public String toString() {
    return spec.table().id().toString();
  }
}
