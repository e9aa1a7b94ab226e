package io.maxcompute.connector.it.flink;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.Set;
import org.apache.flink.api.common.serialization.AbstractDeserializationSchema;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.RuntimeConverter;
import org.apache.flink.table.connector.format.DecodingFormat;
import org.apache.flink.table.connector.format.EncodingFormat;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DeserializationFormatFactory;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.SerializationFormatFactory;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.util.InstantiationUtil;

/**
 * The format {@code exact} for the file system connector: a serialized row on each line. CSV and
 * JSON cannot hold every value of every type.
 */
public final class ExactFormat implements SerializationFormatFactory, DeserializationFormatFactory {
  private static final ClassLoader LOADER = ExactFormat.class.getClassLoader();

  @Override
  public String factoryIdentifier() {
    return "exact";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of();
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    return Set.of();
  }

  @Override
  public EncodingFormat<SerializationSchema<RowData>> createEncodingFormat(
      DynamicTableFactory.Context table, ReadableConfig options) {
    return new EncodingFormat<>() {
      @Override
      public SerializationSchema<RowData> createRuntimeEncoder(
          DynamicTableSink.Context context, DataType type) {
        return new Encoder(context.createDataStructureConverter(type));
      }

      @Override
      public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
      }
    };
  }

  @Override
  public DecodingFormat<DeserializationSchema<RowData>> createDecodingFormat(
      DynamicTableFactory.Context table, ReadableConfig options) {
    return new DecodingFormat<>() {
      @Override
      public DeserializationSchema<RowData> createRuntimeDecoder(
          DynamicTableSource.Context context, DataType type) {
        return new Decoder(
            context.createTypeInformation(type),
            context.createDataStructureConverter(type),
            DataType.getFieldCount(type));
      }

      @Override
      public ChangelogMode getChangelogMode() {
        return ChangelogMode.insertOnly();
      }
    };
  }

  /** The columns that were added since the line was written are NULL. */
  static Row decode(byte[] line, int columns) throws IOException {
    try {
      Row written = InstantiationUtil.deserializeObject(Base64.getDecoder().decode(line), LOADER);
      return Row.join(written, new Row(columns - written.getArity()));
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private static final class Encoder implements SerializationSchema<RowData> {
    private static final long serialVersionUID = 1L;
    private final DynamicTableSink.DataStructureConverter converter;

    Encoder(DynamicTableSink.DataStructureConverter converter) {
      this.converter = converter;
    }

    @Override
    public byte[] serialize(RowData row) {
      converter.open(RuntimeConverter.Context.create(LOADER));
      try {
        return Base64.getEncoder()
            .encode(InstantiationUtil.serializeObject(converter.toExternal(row)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static final class Decoder extends AbstractDeserializationSchema<RowData> {
    private static final long serialVersionUID = 1L;
    private final DynamicTableSource.DataStructureConverter converter;
    private final int columns;

    Decoder(
        TypeInformation<RowData> type,
        DynamicTableSource.DataStructureConverter converter,
        int columns) {
      super(type);
      this.converter = converter;
      this.columns = columns;
    }

    @Override
    public RowData deserialize(byte[] line) throws IOException {
      converter.open(RuntimeConverter.Context.create(LOADER));
      return (RowData) requireNonNull(converter.toInternal(decode(line, columns)));
    }
  }
}
