package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.statement.KeylessChange;
import io.maxcompute.connector.common.write.statement.PartitionDelete;
import io.maxcompute.connector.common.write.statement.RowStatement;
import io.maxcompute.connector.common.write.statement.ServiceChange;
import io.maxcompute.connector.spark.read.CatalystFilters;
import io.maxcompute.connector.spark.read.TargetScan;
import io.maxcompute.connector.spark.runtime.SessionRules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.optimizer.PruneFilters;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.WriteDelta;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Finishes the plan of an UPDATE, a DELETE or a MERGE. It empties whole partitions without reading
 * them, sends MaxCompute the statements on a table without a key, and otherwise leaves out the
 * columns that the statement neither sets nor looks at.
 */
final class ChangeOptimizer extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeOptimizer.class);

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    try {
      return plan instanceof WriteDelta node
              && node.write().isDefined()
              && node.write().get() instanceof ChangeWrite write
              && write.known() == null
          ? rewrite(node, write)
          : plan;
    } catch (LinkageError e) {
      LOG.warn(
          "On this version of Spark, UPDATE, DELETE and MERGE need a Delta table, and rewrite whole rows: {}",
          e.toString());
      return plan;
    }
  }

  private static LogicalPlan rewrite(WriteDelta node, ChangeWrite write) {
    LogicalPlan query = withoutGroupFilter(node.query());
    TargetScan scan = TargetScan.in(query).orElse(null);
    ChangePlan plan =
        ChangePlan.of(write, query, scan == null ? List.of() : scan.columns()).orElse(null);
    Optional<ServiceChange> inService = inService(query, node.condition(), write, scan, plan);
    if (inService.isPresent()) {
      LogicalPlan noRows = PruneFilters.apply(new Filter(Literal.FalseLiteral(), query));
      return with(node, noRows, new ServiceWrite(write.settings(), inService.get()));
    } else if (plan == null || write.table().kind() != TableInfo.Kind.DELTA) {
      return node;
    }
    return with(
        node,
        scan == null ? query : scan.skipping(plan.passedOn(), query),
        write.knowing(plan.change()));
  }

  /**
   * Later versions of Spark 4 first look for the partitions that have a match, which would be a
   * second billed scan.
   */
  private static LogicalPlan withoutGroupFilter(LogicalPlan plan) {
    if (plan instanceof Filter filter && filter.child() instanceof DataSourceV2ScanRelation) {
      Expression rest = withoutGroupFilter(filter.condition());
      return rest.equals(Literal.TrueLiteral()) ? filter.child() : new Filter(rest, filter.child());
    }
    return plan.mapChildren(ChangeOptimizer::withoutGroupFilter);
  }

  private static Expression withoutGroupFilter(Expression condition) {
    if (condition instanceof DynamicPruningExpression) {
      return Literal.TrueLiteral();
    }
    return condition instanceof And
        ? condition.mapChildren(ChangeOptimizer::withoutGroupFilter)
        : condition;
  }

  /** The statement as one that MaxCompute runs alone. Empty if Spark has to see its rows. */
  private static Optional<ServiceChange> inService(
      LogicalPlan query,
      Expression where,
      ChangeWrite write,
      @Nullable TargetScan scan,
      @Nullable ChangePlan plan) {
    TableInfo table = write.table();
    Optional<ServiceChange> nothing = Optional.of(new PartitionDelete(table, List.of()));
    if (query instanceof LocalRelation rows && rows.data().isEmpty()) {
      return nothing;
    } else if (scan == null || plan == null || write.statement() == RowStatement.MERGE) {
      return Optional.empty();
    }
    var condition = CatalystFilters.translate(where);
    if (write.statement() == RowStatement.DELETE) {
      return scan.wholePartitionsOf(query)
          .<ServiceChange>map(partitions -> new PartitionDelete(table, partitions))
          .or(() -> KeylessChange.delete(table, condition));
    }
    Map<String, KeylessChange.Value> values = new LinkedHashMap<>();
    plan.assignments.forEach((name, value) -> translate(value).ifPresent(v -> values.put(name, v)));
    if (values.size() < plan.assignments.size()) {
      return Optional.empty();
    }
    return values.isEmpty() ? nothing : KeylessChange.update(table, values, condition);
  }

  private static Optional<KeylessChange.Value> translate(Expression value) {
    if (value instanceof Attribute column) {
      return Optional.of(new KeylessChange.Shifted(column.name(), 0));
    } else if (value instanceof Literal literal) {
      return literal.value() == null || literal.value() instanceof Boolean
          ? Optional.of(new KeylessChange.Constant(literal.value()))
          : Optional.ofNullable(CatalystFilters.valueOf(literal)).map(KeylessChange.Constant::new);
    } else if (value instanceof BinaryArithmetic sum
        && (sum instanceof Add || sum instanceof Subtract)
        && sum.left() instanceof Attribute column
        && sum.right() instanceof Literal literal
        && CatalystFilters.valueOf(literal) instanceof Long by) {
      return Optional.of(new KeylessChange.Shifted(column.name(), sum instanceof Add ? by : -by));
    }
    return Optional.empty();
  }

  private static LogicalPlan with(WriteDelta node, LogicalPlan query, DeltaWrite write) {
    return SessionRules.copy(
        node,
        part -> part == node.query() ? query : part == node.write() ? Option.apply(write) : part);
  }
}
