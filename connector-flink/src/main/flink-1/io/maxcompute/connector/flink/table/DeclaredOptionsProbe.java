package io.maxcompute.connector.flink.table;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.TableSinkFactory;
import org.apache.flink.table.factories.TableSourceFactory;
import org.apache.flink.table.sinks.TableSink;
import org.apache.flink.table.sources.TableSource;

/**
 * Notes a table's options before Flink mixes hints into them. Flink first offers each table to the
 * factories of its former interface, and goes on to the real one when they decline.
 */
@SuppressWarnings("deprecation")
public final class DeclaredOptionsProbe
    implements TableSourceFactory<RowData>, TableSinkFactory<RowData> {
  @Override
  public Map<String, String> requiredContext() {
    return Map.of("connector", MaxComputeTableFactory.IDENTIFIER);
  }

  @Override
  public List<String> supportedProperties() {
    return List.of("*");
  }

  @Override
  public TableSource<RowData> createTableSource(TableSourceFactory.Context context) {
    TableOptions.noteDeclared(context.getObjectIdentifier(), context.getTable().getOptions());
    throw new UnsupportedOperationException("MaxComputeTableFactory makes the source");
  }

  @Override
  public TableSink<RowData> createTableSink(TableSinkFactory.Context context) {
    TableOptions.noteDeclared(context.getObjectIdentifier(), context.getTable().getOptions());
    throw new UnsupportedOperationException("MaxComputeTableFactory makes the sink");
  }
}
