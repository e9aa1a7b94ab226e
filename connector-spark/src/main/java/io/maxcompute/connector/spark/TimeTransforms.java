package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.table.Sql;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Spark's {@code PARTITIONED BY (days(ts))} and its kin, as auto-partitioned tables. The user
 * declares no column for such a key, so it stays out of {@code SELECT *} and of an INSERT, and can
 * be read by name.
 */
final class TimeTransforms {
  /** The service's name for a generated key that was given none. */
  static final Column KEY = new Column("_pt_col_0_", McType.STRING);

  static final MetadataColumn HIDDEN_KEY =
      new MetadataColumn() {
        @Override
        public String name() {
          return KEY.name();
        }

        @Override
        public DataType dataType() {
          return DataTypes.StringType;
        }
      };

  private TimeTransforms() {}

  /** Empty unless the table is auto-partitioned by a key without a name of its own. */
  static Optional<Transform> of(TableInfo table) {
    return TimePartitioning.of(table)
        .filter(time -> table.partitionColumns().get(0).name().equals(KEY.name()))
        .map(
            time -> {
              String column = Sql.name(time.column());
              return switch (time.unit()) {
                case YEAR -> Expressions.years(column);
                case MONTH -> Expressions.months(column);
                case DAY -> Expressions.days(column);
                case HOUR -> Expressions.hours(column);
              };
            });
  }

  /** Empty for any other transform. */
  static Optional<TimePartitioning> toPartitioning(Transform transform) {
    return Arrays.stream(TimePartitioning.Unit.values())
        .filter(unit -> transform.name().equalsIgnoreCase(unit + "s"))
        .findFirst()
        .map(
            unit ->
                new TimePartitioning(
                    String.join(".", transform.references()[0].fieldNames()), unit));
  }
}
