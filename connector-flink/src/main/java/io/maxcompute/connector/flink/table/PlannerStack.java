package io.maxcompute.connector.flink.table;

import java.util.function.Predicate;

/**
 * Tells from the call stack what Flink is doing. Flink makes the same calls to a connector for
 * different purposes, and gives no other sign of which. No other class looks at the stack.
 */
public final class PlannerStack {
  private PlannerStack() {}

  /** CREATE or REPLACE TABLE ... AS. */
  public static boolean isDefiningFromQuery() {
    return isIn(".TableEnvironmentImpl", "getModifyOperation");
  }

  /**
   * Whether Flink drops a table for any purpose but DROP TABLE, as it does for REPLACE TABLE. If a
   * release of Flink renames these frames, a drop is refused and no table is lost.
   */
  public static boolean isDroppingImplicitly() {
    return isIn(frame -> frame.getClassName().startsWith("org.apache.flink.table."))
        && !isIn(".DropTableOperation", "execute")
        && !isIn(".TableEnvironmentImpl", "dropTable");
  }

  public static boolean isPruningPartitions() {
    return isIn(".PushPartitionIntoTableSourceScanRule", "onMatch");
  }

  /** Whether Flink is trying the possible meanings of a name in a query. */
  public static boolean isResolvingName() {
    return isIn(".DatabaseCalciteSchema", "getTable");
  }

  /** Whether Flink is turning a validated query into a plan. */
  public static boolean isConvertingQuery() {
    return isIn(".SqlToRelConverter", "convertQuery");
  }

  /** Whether the query is to become a {@code Table}, which can be part of any later one. */
  public static boolean isMakingTableObject() {
    return isIn(".TableEnvironmentImpl", "sqlQuery");
  }

  static boolean isApplyingHints() {
    return isIn(".CatalogSourceTable", "toRel") || isIn(".PlannerBase", "translateToRel");
  }

  static boolean isTranslatingScan() {
    return isIn(".CommonExecTableSourceScan", "translateToPlanInternal");
  }

  static boolean isMergingScans() {
    return isIn(".ScanReuser", "reuseDuplicatedScan");
  }

  static boolean isCompilingPlan() {
    return isIn(".StreamPlanner", "compilePlan") || isIn(".PlannerBase", "compilePlan");
  }

  static boolean isRestoringSink() {
    return isIn(".DynamicTableSinkSpec", "getTableSink");
  }

  private static boolean isIn(String classSuffix, String method) {
    return isIn(
        frame ->
            frame.getClassName().endsWith(classSuffix) && frame.getMethodName().equals(method));
  }

  private static boolean isIn(Predicate<StackWalker.StackFrame> wanted) {
    return StackWalker.getInstance().walk(frames -> frames.anyMatch(wanted));
  }
}
