package io.maxcompute.connector.flink.source;

import io.maxcompute.connector.common.PublicApi;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.flink.ConnectorBuilder;
import io.maxcompute.connector.flink.Restarts;
import java.util.List;
import java.util.function.Predicate;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.DynamicParallelismInference;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.connector.source.DynamicFilteringEvent;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.function.SerializableFunction;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table, a view or a query exactly once. With {@code scan.discovery-interval} it follows a
 * table's new partitions without end.
 *
 * <pre>{@code
 * MaxComputeSource<RowData> source = MaxComputeSource.builder().options(options).table("t").build();
 * env.fromSource(source, WatermarkStrategy.noWatermarks(), "t");
 * }</pre>
 *
 * <p>Rows are views on a batch that is refilled. Flink copies them unless object reuse is on.
 */
@PublicApi
public final class MaxComputeSource<T>
    implements Source<T, MaxComputeSplit, EnumeratorState>,
        ResultTypeQueryable<T>,
        DynamicParallelismInference {
  private static final long serialVersionUID = 1L;

  /** For a view or a query, whose size shows only when it has run. */
  private static final long READERS_FOR_UNKNOWN_SIZE = 8;

  private final ScanSpec scan;
  private final SerializableFunction<RowData, T> converter;
  private final TypeInformation<T> type;
  private final @Nullable WatermarkStrategy<T> watermarks;

  private MaxComputeSource(
      ScanSpec scan,
      SerializableFunction<RowData, T> converter,
      TypeInformation<T> type,
      @Nullable WatermarkStrategy<T> watermarks) {
    this.watermarks = watermarks;
    this.scan = scan;
    this.converter = converter;
    this.type = type;
  }

  public static Builder builder() {
    return new Builder();
  }

  /** For the table connector, which has planned the scan. */
  public static MaxComputeSource<RowData> of(ScanSpec scan) {
    RowType produced = scan.counts() ? RowType.of(new BigIntType()) : scan.fields();
    return new MaxComputeSource<>(scan, row -> row, InternalTypeInfo.of(produced), null);
  }

  /**
   * This source with timestamps and watermarks. It emits a watermark only when every partition that
   * is ready has been read, so no row is late because of the order of reading. Pass {@code
   * noWatermarks()} to {@code fromSource}: a strategy given there is not held back.
   */
  public MaxComputeSource<T> withWatermarks(WatermarkStrategy<T> strategy) {
    return new MaxComputeSource<>(scan, converter, type, strategy);
  }

  @Override
  public Boundedness getBoundedness() {
    return scan.isContinuous() ? Boundedness.CONTINUOUS_UNBOUNDED : Boundedness.BOUNDED;
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return type;
  }

  @Override
  public SourceReader<T, MaxComputeSplit> createReader(SourceReaderContext context) {
    return MaxComputeSourceReader.create(scan, converter, watermarks, context);
  }

  @Override
  public SplitEnumerator<MaxComputeSplit, EnumeratorState> createEnumerator(
      SplitEnumeratorContext<MaxComputeSplit> context) {
    return restoreEnumerator(context, EnumeratorState.INITIAL);
  }

  @Override
  public SplitEnumerator<MaxComputeSplit, EnumeratorState> restoreEnumerator(
      SplitEnumeratorContext<MaxComputeSplit> context, EnumeratorState state) {
    return Restarts.endingIfPermanent(
        () ->
            scan.isContinuous()
                ? new ContinuousEnumerator(context, scan, state, watermarks != null)
                : new BoundedEnumerator(context, scan, state));
  }

  @Override
  public SimpleVersionedSerializer<MaxComputeSplit> getSplitSerializer() {
    return MaxComputeSplit.SERIALIZER;
  }

  @Override
  public SimpleVersionedSerializer<EnumeratorState> getEnumeratorCheckpointSerializer() {
    return EnumeratorState.SERIALIZER;
  }

  @Override
  public int inferParallelism(DynamicParallelismInference.Context context) {
    Predicate<PartitionSpec> filter =
        context.getDynamicFilteringInfo().orElse(null) instanceof DynamicFilteringEvent event
            ? scan.joining(event.getData())
            : partition -> true;
    long perTask =
        Math.max(
            1, Math.min(context.getDataVolumePerTask(), scan.settings().get(Options.SPLIT_SIZE)));
    long tasks =
        scan.estimate(filter)
            .map(size -> (size.bytes() - 1) / perTask + 1)
            .orElse(READERS_FOR_UNKNOWN_SIZE);
    return (int) Math.max(1, Math.min(tasks, context.getParallelismInferenceUpperBound()));
  }

  /** Builds a source. Building describes the table, or runs the query. */
  @PublicApi
  public static final class Builder extends ConnectorBuilder<Builder> {
    private List<String> columns = List.of();

    private Builder() {}

    /** A SELECT to run in MaxCompute, instead of a table. */
    public Builder query(String select) {
      return option(Options.QUERY.key(), select);
    }

    /** Reads only these columns, in this order, as their default types. */
    public Builder columns(String... names) {
      columns = List.of(names);
      return this;
    }

    public MaxComputeSource<RowData> build() {
      return of(scan());
    }

    /** The converter must not keep the row, or any {@code StringData} of it. */
    public <T> MaxComputeSource<T> build(
        SerializableFunction<RowData, T> converter, TypeInformation<T> type) {
      return new MaxComputeSource<>(scan(), converter, type, null);
    }

    @Override
    protected Builder self() {
      return this;
    }

    private ScanSpec scan() {
      Settings settings = ScanSpec.settings(settings());
      Relation relation = Relation.resolve(MaxCompute.connect(settings));
      RowType fields =
          rowTypeOr(
              columns.isEmpty()
                  ? relation.allColumns()
                  : Projection.of(relation, columns).output());
      return ScanSpec.of(settings, relation, fields, zone());
    }
  }
}
