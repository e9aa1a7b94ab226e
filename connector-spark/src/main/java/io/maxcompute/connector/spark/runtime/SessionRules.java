package io.maxcompute.connector.spark.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.ExperimentalMethods;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/** Adds rules to a session's optimiser, so that users need no setting for them. */
public final class SessionRules {
  private SessionRules() {}

  /** Call it while a statement is analysed, since the optimiser takes its rules as it starts. */
  public static synchronized void add(Rule<LogicalPlan> rule) {
    ExperimentalMethods methods = SparkSession.active().sessionState().experimentalMethods();
    List<Rule<LogicalPlan>> rules =
        new ArrayList<>(ScalaCollections.toJava(methods.extraOptimizations()));
    if (rules.stream().noneMatch(rule.getClass()::isInstance)) {
      rules.add(rule);
      methods.extraOptimizations_$eq(ScalaCollections.toScala(rules));
    }
  }

  /** A copy of the node with other fields. Constructors differ between versions of Spark. */
  public static LogicalPlan copy(LogicalPlan node, UnaryOperator<Object> field) {
    return node.makeCopy(
        IntStream.range(0, node.productArity())
            .mapToObj(node::productElement)
            .map(field)
            .toArray());
  }
}
