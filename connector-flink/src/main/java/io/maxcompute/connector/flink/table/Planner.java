package io.maxcompute.connector.flink.table;

/**
 * What Flink is doing on this thread. It makes the same calls to a connector for different ends, so
 * only the caller tells them apart.
 */
public final class Planner {
  private Planner() {}

  /** CREATE or REPLACE TABLE ... AS. */
  public static boolean isDefiningFromQuery() {
    return isIn(".TableEnvironmentImpl", "getModifyOperation");
  }

  public static boolean isPruningPartitions() {
    return isIn(".PushPartitionIntoTableSourceScanRule", "onMatch");
  }

  /** Trying what a name in a query may mean. */
  public static boolean isResolvingName() {
    return isIn(".DatabaseCalciteSchema", "getTable");
  }

  static boolean isApplyingHints() {
    return isIn(".CatalogSourceTable", "toRel") || isIn(".PlannerBase", "translateToRel");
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
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames.anyMatch(
                    frame ->
                        frame.getClassName().endsWith(classSuffix)
                            && frame.getMethodName().equals(method)));
  }
}
