package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.spark.runtime.Caller;
import io.maxcompute.connector.spark.runtime.InsertClause;
import io.maxcompute.connector.spark.runtime.OverwriteMode;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an overwrite keeps the partitions that get no rows. Spark knows only its own
 * setting, and heeds that only for some writes.
 *
 * @param given the mode among the write's own options
 * @param inherited the mode of the table, its catalog or {@code spark.maxcompute}, whichever is
 *     nearest
 * @param explicit whether the write itself says what it replaces, as {@code writeTo} and REPLACE
 *     WHERE do
 * @param plain whether it is surely an INSERT OVERWRITE or an {@code insertInto}. Only then may a
 *     setting turn a dynamic overwrite into a static one, which replaces more
 * @param sparksIsApplied whether Spark heeds its own setting in a batch write to this table
 * @param clause the values in the PARTITION clause of an INSERT
 */
public record OverwriteRules(
    @Nullable OverwriteMode given,
    @Nullable OverwriteMode inherited,
    boolean explicit,
    boolean plain,
    boolean sparksIsApplied,
    Map<String, String> clause) {

  public static OverwriteRules of(
      Optional<InsertClause> insert,
      Map<String, String> writeOptions,
      Map<String, String> tableOptions,
      boolean sparksIsApplied) {
    Optional<InsertClause> overwrite = insert.filter(InsertClause::overwrite);
    return new OverwriteRules(
        OverwriteMode.in(writeOptions).orElse(null),
        OverwriteMode.in(tableOptions)
            .or(() -> OverwriteMode.in(SparkSettings.sessionOptions(SparkSession.active())))
            .orElse(null),
        insert.isPresent() ? overwrite.isEmpty() : Caller.WRITE_TO.isCalling(),
        overwrite.isPresent() || Caller.INSERT_INTO.isCalling(),
        sparksIsApplied,
        insert.map(InsertClause::partition).orElse(Map.of()));
  }

  /** What to do when Spark asks for {@code requested}. */
  WriteMode apply(WriteMode requested, boolean streaming) {
    if (requested == WriteMode.APPEND || (requested == WriteMode.OVERWRITE_DYNAMIC && !plain)) {
      return requested;
    }
    OverwriteMode mode = given != null || explicit ? given : inherited;
    if (mode == null && !explicit && (streaming || !sparksIsApplied)) {
      mode = OverwriteMode.ofSpark();
    }
    if (mode == null) {
      return requested;
    }
    return mode == OverwriteMode.DYNAMIC ? WriteMode.OVERWRITE_DYNAMIC : WriteMode.OVERWRITE;
  }
}
