package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.read.ScanKind;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.spark.runtime.SessionRules;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Tells scans two things that Spark does not pass on: that a LIMIT stands above their filter, and
 * the value of a subquery for the least or greatest partition. Both only save sessions.
 */
final class ScanOptimizer extends Rule<LogicalPlan> {

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    try {
      return rewrite(plan, false);
    } catch (LinkageError e) {
      ScanRules.unavailable(e);
      return plan;
    }
  }

  private static LogicalPlan rewrite(LogicalPlan plan, boolean underLimit) {
    if (underLimit
        && plan instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof MaxComputeScan scan
        && scan.spec().kind() == ScanKind.BATCH) {
      return replacing(relation, scan, scan.with(scan.spec().withKind(ScanKind.BATCH_UNDER_LIMIT)));
    }
    boolean stopsEarly =
        plan instanceof LocalLimit
            || (underLimit
                && (plan instanceof Project
                    || plan instanceof Filter
                    || plan instanceof Union
                    || plan instanceof Generate));
    LogicalPlan rewritten = plan.mapChildren(child -> rewrite(child, stopsEarly));
    return rewritten instanceof Filter filter ? pruneBySubqueries(filter) : rewritten;
  }

  /** The filter keeps the subquery's value too, so that both rest on one answer. */
  private static LogicalPlan pruneBySubqueries(Filter filter) {
    if (!(filter.child() instanceof DataSourceV2ScanRelation relation
        && relation.scan() instanceof MaxComputeScan scan)) {
      return filter;
    }
    List<Column> keys = scan.spec().relation().partitionColumns();
    Expression condition =
        keys.isEmpty() ? filter.condition() : withBoundsKnown(filter.condition());
    if (condition == filter.condition()) {
      return filter;
    }
    List<PartitionFilter> implied = PartitionFilter.impliedBy(condition, keys).stream().toList();
    return new Filter(condition, replacing(relation, scan, scan.pruned(implied)));
  }

  private static Expression withBoundsKnown(Expression expression) {
    if (expression instanceof ScalarSubquery subquery
        && subquery.children().isEmpty()
        && subquery.deterministic()
        && readsOnlyBounds(subquery.plan())) {
      InternalRow[] rows =
          SparkSession.active()
              .sessionState()
              .executePlan(subquery.plan(), CommandExecutionMode.SKIP())
              .executedPlan()
              .executeCollect();
      return rows.length == 1
          ? new Literal(rows[0].get(0, subquery.dataType()), subquery.dataType())
          : subquery;
    }
    return expression.mapChildren(ScanOptimizer::withBoundsKnown);
  }

  /** Only such a subquery is cheap enough to run while planning, and so under EXPLAIN. */
  private static boolean readsOnlyBounds(LogicalPlan plan) {
    if (plan instanceof DataSourceV2ScanRelation relation) {
      return relation.scan() instanceof AggregateScan scan && scan.fromTheEnds();
    }
    return (plan instanceof Project || plan instanceof Aggregate)
        && plan.subqueries().isEmpty()
        && readsOnlyBounds(plan.children().head());
  }

  private static LogicalPlan replacing(
      DataSourceV2ScanRelation relation, Scan scan, Scan replacement) {
    return SessionRules.copy(relation, part -> part == scan ? replacement : part);
  }
}
