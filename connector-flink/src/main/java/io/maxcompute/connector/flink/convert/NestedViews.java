package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.table.Columns;
import java.lang.reflect.Array;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.columnar.ColumnarArrayData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.ArrayColumnVector;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.MapColumnVector;
import org.apache.flink.table.data.columnar.vector.RowColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Arrays, maps and structs. Collections are handed out in Flink's generic classes, because its
 * generated code and its converters cast to those and fail on the columnar ones.
 */
final class NestedViews {
  private NestedViews() {}

  static ColumnVector of(Vector vector, LogicalType declared, ZoneId zone) {
    if (declared instanceof ArrayType array) {
      return new ArrayView(vector, Entries.of(vector.element(), array.getElementType(), zone));
    }
    if (declared instanceof MapType map) {
      return new MapView(
          vector,
          Entries.of(vector.key(), map.getKeyType(), zone),
          Entries.of(vector.value(), map.getValueType(), zone));
    }
    ColumnVector[] fields =
        ((RowType) declared)
            .getFields().stream()
                .map(
                    field ->
                        VectorView.of(
                            vector.field(Columns.indexOf(vector.type().fields(), field.getName())),
                            field.getType(),
                            zone))
                .toArray(ColumnVector[]::new);
    return new StructView(vector, new VectorizedColumnBatch(fields));
  }

  private record Entries(
      ColumnVector values, ArrayData.ElementGetter getter, Class<?> elementClass) {
    static Entries of(Vector child, LogicalType declared, ZoneId zone) {
      return new Entries(
          VectorView.of(child, declared, zone),
          ArrayData.createElementGetter(declared),
          DataTypes.of(declared).toInternal().getConversionClass());
    }

    @Nullable Object[] slice(Vector parent, int row) {
      ArrayData view = new ColumnarArrayData(values, parent.offset(row), parent.length(row));
      @Nullable Object[] elements = (Object[]) Array.newInstance(elementClass, view.size());
      for (int i = 0; i < elements.length; i++) {
        elements[i] = getter.getElementOrNull(view, i);
      }
      return elements;
    }
  }

  private record ArrayView(Vector vector, Entries elements) implements ArrayColumnVector {
    @Override
    public boolean isNullAt(int row) {
      return vector.isNull(row);
    }

    @Override
    public ArrayData getArray(int row) {
      return new GenericArrayData(elements.slice(vector, row));
    }
  }

  private record MapView(Vector vector, Entries keys, Entries values) implements MapColumnVector {
    @Override
    public boolean isNullAt(int row) {
      return vector.isNull(row);
    }

    @Override
    public MapData getMap(int row) {
      @Nullable Object[] rowKeys = keys.slice(vector, row);
      @Nullable Object[] rowValues = values.slice(vector, row);
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int i = 0; i < rowKeys.length; i++) {
        entries.put(rowKeys[i], rowValues[i]);
      }
      return new GenericMapData(entries);
    }
  }

  private record StructView(Vector vector, VectorizedColumnBatch fields)
      implements RowColumnVector {
    @Override
    public boolean isNullAt(int row) {
      return vector.isNull(row);
    }

    @Override
    public ColumnarRowData getRow(int row) {
      return new ColumnarRowData(fields, row);
    }
  }
}
