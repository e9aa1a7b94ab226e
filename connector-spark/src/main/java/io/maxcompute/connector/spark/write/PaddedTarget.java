package io.maxcompute.connector.spark.write;

import static io.maxcompute.connector.spark.runtime.ScalaCollections.toJava;
import static io.maxcompute.connector.spark.runtime.ScalaCollections.toScala;

import io.maxcompute.connector.spark.read.TargetScan;
import io.maxcompute.connector.spark.runtime.SessionRules;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.RewriteDeleteFromTable;
import org.apache.spark.sql.catalyst.analysis.RewriteMergeIntoTable;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;

/**
 * Plans a DELETE, or a MERGE that only deletes, on a table with a CHAR column. Before 4.1, Spark
 * puts a projection that pads such columns over the table, no longer sees a table there, and leaves
 * the statement unplanned. Our scans return a CHAR padded, so the projection can go.
 */
public final class PaddedTarget extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!((plan instanceof DeleteFromTable || plan instanceof MergeIntoTable)
        && toJava(plan.children()).get(0) instanceof Project padding
        && padding.child() instanceof DataSourceV2ScanRelation scan
        && TargetScan.isOurs(scan)
        && onlyPads(padding))) {
      return plan;
    }
    // The statement's conditions refer to the projection's columns, so the table takes those over.
    Object ownColumns = scan.relation().output();
    List<AttributeReference> columns =
        toJava(((LogicalPlan) padding).output()).stream()
            .map(column -> CharVarcharUtils.cleanAttrMetadata((AttributeReference) column))
            .toList();
    LogicalPlan table =
        SessionRules.copy(scan.relation(), part -> part == ownColumns ? toScala(columns) : part);
    LogicalPlan statement = SessionRules.copy(plan, part -> part == padding ? table : part);
    return SparkSession.active()
        .sessionState()
        .optimizer()
        .execute(RewriteMergeIntoTable.apply(RewriteDeleteFromTable.apply(statement)));
  }

  /** A view over the table is a projection too. What a view computes is never marked as a CHAR. */
  private static boolean onlyPads(LogicalPlan projection) {
    List<Expression> values = toJava(projection.expressions());
    List<Attribute> stored = toJava(projection.children().head().output());
    return values.size() == stored.size()
        && IntStream.range(0, values.size()).allMatch(i -> isStored(values.get(i), stored.get(i)));
  }

  private static boolean isStored(Expression value, Attribute column) {
    return value.semanticEquals(column)
        || (value instanceof Alias padded
            && CharVarcharUtils.getRawType(padded.metadata()).isDefined()
            && value.references().contains(column));
  }
}
