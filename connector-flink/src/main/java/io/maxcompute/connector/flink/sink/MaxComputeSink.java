package io.maxcompute.connector.flink.sink;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.PublicApi;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.stream.StreamWriter;
import io.maxcompute.connector.flink.ConnectorBuilder;
import io.maxcompute.connector.flink.Restarts;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.connector.sink2.Committer;
import org.apache.flink.api.connector.sink2.CommitterInitContext;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.StatefulSinkWriter;
import org.apache.flink.api.connector.sink2.SupportsCommitter;
import org.apache.flink.api.connector.sink2.SupportsWriterState;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.connector.sink2.CommittableMessage;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreCommitTopology;
import org.apache.flink.streaming.api.connector.sink2.SupportsPreWriteTopology;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SerializableFunction;

/**
 * Writes to a table exactly once: at the end of a bounded input, or at each checkpoint. A Delta
 * table takes a changelog as upserts.
 *
 * <pre>{@code
 * rows.sinkTo(MaxComputeSink.builder().options(options).table("t").build());
 * }</pre>
 */
@PublicApi
public final class MaxComputeSink<T> extends SinkBase<T>
    implements SupportsPreWriteTopology<T>,
        SupportsWriterState<T, Boolean>,
        SupportsCommitter<Committable>,
        SupportsPreCommitTopology<Committable, Committable> {
  private static final long serialVersionUID = 1L;

  private final SerializableFunction<T, RowData> converter;
  private final boolean inSql;

  // addPreWriteTopology sets these from the job's settings, before Flink serializes the sink.
  private SinkSpec sink;
  private CommitMode commitMode = CommitMode.AT_CHECKPOINTS;
  private Duration interval = Duration.ZERO;

  private MaxComputeSink(SinkSpec sink, SerializableFunction<T, RowData> converter, boolean inSql) {
    this.sink = sink;
    this.converter = converter;
    this.inSql = inSql;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** For the table connector, which has planned the write. */
  public static MaxComputeSink<RowData> of(SinkSpec sink) {
    return new MaxComputeSink<>(sink, row -> row, true);
  }

  @Override
  @SuppressWarnings("unchecked")
  public DataStream<T> addPreWriteTopology(DataStream<T> input) {
    commitMode = CommitMode.of(sink, input);
    sink = sink.under(commitMode);
    CheckpointConfig checkpoints = input.getExecutionEnvironment().getCheckpointConfig();
    if (checkpoints.isCheckpointingEnabled()) {
      interval =
          Duration.ofMillis(
              Math.max(
                  checkpoints.getCheckpointInterval(),
                  checkpoints.getMinPauseBetweenCheckpoints()));
      CommitMode.checkAlignment(sink, commitMode, checkpoints);
    } else if (commitMode == CommitMode.AT_CHECKPOINTS
        && !StreamWriter.isAtLeastOnce(sink.settings())) {
      CommitMode.requireCheckpoints(sink, inSql);
    }
    if (sink.upserts()) {
      return WriterShuffle.apply(input, commitMode, sink, converter);
    }
    if (commitMode == CommitMode.AT_CHECKPOINTS) {
      return input;
    }
    DataStream<T> rows =
        sink.spec().needsClustering(sink.settings())
            ? WriterShuffle.apply(input, commitMode, sink, converter)
            : input;
    // From here on the elements are the tasks' parts, which only ResultForwarder looks at.
    return (DataStream<T>)
        rows.transform(
            "Upload",
            PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO,
            new UploadOperatorFactory<>(sink, converter));
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) {
    return restoreWriter(context, List.of());
  }

  @Override
  public StatefulSinkWriter<T, Boolean> restoreWriter(
      WriterInitContext context, Collection<Boolean> noState) {
    if (sink.upserts()) {
      return new ChangelogWriter<>(sink, converter, context, commitMode);
    }
    if (commitMode != CommitMode.AT_CHECKPOINTS) {
      return new ResultForwarder<>();
    }
    return new AppendWriter<>(sink, converter, context, interval);
  }

  @Override
  public DataStream<CommittableMessage<Committable>> addPreCommitTopology(
      DataStream<CommittableMessage<Committable>> uploaded) {
    return commitMode != CommitMode.AT_CHECKPOINTS
        ? uploaded.global()
        : new CommitterSubstitution(uploaded, new StreamCommitOperatorFactory(sink, interval));
  }

  @Override
  public Committer<Committable> createCommitter(CommitterInitContext context) {
    if (commitMode == CommitMode.AT_CHECKPOINTS) {
      throw Restarts.end(
          new MaxComputeException(
              "Cannot stream into "
                  + sink
                  + ": this release of Flink has not attached the connector's committer. Use one that docs/flink.md lists."));
    }
    return new TableCommitter(
        sink,
        context.getTaskInfo().getAttemptNumber() > 0,
        TaskServices.of(context).upsertLedger());
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getWriterStateSerializer() {
    return MaxComputeWriter.NO_STATE;
  }

  @Override
  public SimpleVersionedSerializer<Committable> getCommittableSerializer() {
    return Committable.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<Committable> getWriteResultSerializer() {
    return Committable.SERIALIZER;
  }

  /**
   * Builds a sink. Building describes the table. Rows hold its data columns and then the partition
   * keys that are neither generated nor fixed by the {@code partition} option, unless {@link
   * #rowType} says otherwise.
   */
  @PublicApi
  public static final class Builder extends ConnectorBuilder<Builder> {
    private WriteMode mode = WriteMode.APPEND;

    private Builder() {}

    /**
     * Replaces the table, or the partitions that get rows, as INSERT OVERWRITE does. Batch only.
     */
    public Builder overwrite() {
      mode = WriteMode.OVERWRITE_DYNAMIC;
      return this;
    }

    public MaxComputeSink<RowData> build() {
      return build(row -> row);
    }

    /** The converter may return the same row every time. */
    public <T> MaxComputeSink<T> build(SerializableFunction<T, RowData> converter) {
      Settings settings = settings();
      TableInfo table = MaxCompute.connect(settings).tables().describe(TableId.of(settings));
      WriteSpec spec = WriteSpec.of(settings, table, PartitionSpec.NONE, mode);
      RowType fields = rowTypeOr(Columns.concat(table.columns(), spec.shuffleColumns()));
      return new MaxComputeSink<>(
          SinkSpec.of(settings, spec, fields, fields.getFieldNames(), zone()), converter, false);
    }

    @Override
    protected Builder self() {
      return this;
    }
  }
}
