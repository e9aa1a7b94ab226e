package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.read.KeyBound;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.convert.PartitionRows;
import io.maxcompute.connector.spark.convert.SparkTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.aggregate.Aggregation;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * An aggregation that needs only each partition's values and its number of rows. It yields a row
 * for each partition, and Spark combines those.
 *
 * @param schema the groups, then the functions. Each is a partition key or {@link #COUNT}
 * @param bounds empty unless the least and greatest values of keys are all that it needs
 */
record PushedAggregate(
    StructType schema, List<Column> keys, boolean grouped, List<KeyBound> bounds) {
  private static final StructField COUNT =
      DataTypes.createStructField("count(*)", DataTypes.LongType, false);

  static Optional<PushedAggregate> of(
      Aggregation aggregation, Relation relation, StructType tableSchema) {
    List<Column> keys = relation.partitionColumns();
    StructType schema = new StructType();
    List<KeyBound> bounds = new ArrayList<>();
    for (Expression part :
        Stream.concat(
                Stream.of(aggregation.groupByExpressions()),
                Stream.of(aggregation.aggregateExpressions()))
            .toList()) {
      Expression value = part instanceof Min || part instanceof Max ? part.children()[0] : part;
      if (value instanceof CountStar) {
        schema = schema.add(COUNT);
      } else if (value instanceof NamedReference name
          && Columns.indexOf(keys, name.fieldNames()[0]) >= 0
          && Projection.of(relation, List.of(name.fieldNames()[0])).download().isEmpty()) {
        StructField field = tableSchema.apply(name.fieldNames()[0]);
        Column key = keys.get(Columns.indexOf(keys, field.name()));
        schema = schema.add(field);
        if (value != part && isOrderedAlike(field.dataType(), key)) {
          bounds.add(new KeyBound(key, part instanceof Max));
        }
      } else {
        return Optional.empty();
      }
    }
    return Optional.of(
        new PushedAggregate(
            schema,
            keys,
            aggregation.groupByExpressions().length > 0,
            bounds.size() == schema.size() ? bounds : List.of()));
  }

  /** A declared schema can give text a collation. */
  private static boolean isOrderedAlike(DataType type, Column key) {
    return PartitionValues.isInteger(key)
        ? SparkTypes.isInteger(type)
        : type.equals(DataTypes.StringType);
  }

  boolean onlyCounts() {
    return Stream.of(schema.fields()).allMatch(COUNT::equals);
  }

  List<InternalRow> rows(Map<PartitionSpec, Long> counts) {
    List<InternalRow> rows = new ArrayList<>();
    counts.forEach((partition, count) -> rows.add(row(partition, count)));
    if (rows.isEmpty() && !grouped) {
      // Spark sums the counts, and the sum of nothing is NULL.
      rows.add(row(null, 0));
    }
    return rows;
  }

  private InternalRow row(@Nullable PartitionSpec partition, long count) {
    Object[] values = new Object[schema.size()];
    for (int i = 0; i < values.length; i++) {
      StructField field = schema.fields()[i];
      if (field.equals(COUNT)) {
        values[i] = count;
      } else if (partition != null) {
        Column key = keys.get(Columns.indexOf(keys, field.name()));
        values[i] = PartitionRows.toValue(partition, key, field.dataType());
      }
    }
    return new GenericInternalRow(values);
  }
}
