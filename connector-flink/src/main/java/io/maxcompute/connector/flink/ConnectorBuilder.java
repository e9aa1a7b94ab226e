package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.PublicApi;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.flink.convert.FlinkTypes;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** The settings that the source's and the sink's builders share. */
@PublicApi
public abstract class ConnectorBuilder<B extends ConnectorBuilder<B>> {
  private final Map<String, String> options = new LinkedHashMap<>();
  private @Nullable RowType rowType;
  private ZoneId zone = ZoneId.systemDefault();

  public ConnectorBuilder() {
    BuiltFor.check();
  }

  /** Sets one of the connector's options. */
  public B option(String key, String value) {
    options.put(key, value);
    return self();
  }

  public B options(Map<String, String> more) {
    options.putAll(more);
    return self();
  }

  /** {@code t}, {@code project.t} or {@code project.schema.t}. */
  public B table(String name) {
    return option(Options.TABLE.key(), name);
  }

  /** The fields of the rows, matched to columns by name. The default is the table's own columns. */
  public B rowType(RowType type) {
    rowType = type;
    return self();
  }

  /** The zone of fields that declare an instant as TIMESTAMP. The default is this JVM's. */
  public B timeZone(ZoneId timeZone) {
    zone = timeZone;
    return self();
  }

  protected abstract B self();

  protected Settings settings() {
    return Settings.of(options);
  }

  protected RowType rowTypeOr(List<Column> columns) {
    return rowType == null ? FlinkTypes.rowType(columns) : rowType;
  }

  protected ZoneId zone() {
    return zone;
  }
}
