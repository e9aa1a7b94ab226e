package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import io.maxcompute.connector.spark.runtime.SessionRules;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.connector.write.RowLevelOperationTable;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** The scan of the table that an UPDATE, a DELETE or a MERGE changes, in an optimised plan. */
public final class TargetScan {
  private final DataSourceV2ScanRelation node;
  private final MaxComputeScan scan;

  private TargetScan(DataSourceV2ScanRelation node, MaxComputeScan scan) {
    this.node = node;
    this.scan = scan;
  }

  /** Empty if Spark has found that the statement needs no row of the table. */
  public static Optional<TargetScan> in(LogicalPlan plan) {
    if (plan instanceof DataSourceV2ScanRelation node
        && node.relation().table() instanceof RowLevelOperationTable
        && node.scan() instanceof MaxComputeScan scan) {
      return Optional.of(new TargetScan(node, scan));
    }
    return ScalaCollections.toJava(plan.children()).stream()
        .flatMap(child -> in(child).stream())
        .findFirst();
  }

  public static boolean isOurs(DataSourceV2ScanRelation node) {
    return node.scan() instanceof MaxComputeScan;
  }

  public List<Attribute> columns() {
    return ScalaCollections.toJava(((LogicalPlan) node).output());
  }

  /** The partitions of which the plan yields every row. Empty if it filters rows too. */
  public Optional<List<PartitionSpec>> wholePartitionsOf(LogicalPlan plan) {
    if (plan instanceof Project project) {
      return wholePartitionsOf(project.child());
    }
    return plan == node ? Optional.of(scan.partitions()) : Optional.empty();
  }

  /** The plan with constants in place of these columns, which are then not downloaded. */
  public LogicalPlan skipping(Set<Attribute> unread, LogicalPlan plan) {
    if (plan != node || unread.isEmpty()) {
      return plan.mapChildren(child -> skipping(unread, child));
    }
    List<Attribute> read = columns().stream().filter(each -> !unread.contains(each)).toList();
    StructType schema =
        new StructType(
            read.stream()
                .map(each -> scan.readSchema().apply(each.name()))
                .toArray(StructField[]::new));
    MaxComputeScan narrower = scan.with(scan.spec().withSchema(schema));
    Object output = node.output();
    List<NamedExpression> all =
        columns().stream().map(each -> unread.contains(each) ? constant(each) : each).toList();
    return new Project(
        ScalaCollections.toScala(all),
        SessionRules.copy(
            node,
            part ->
                part == scan ? narrower : part == output ? ScalaCollections.toScala(read) : part));
  }

  /** Calls Literal.default by reflection, because its name is a keyword in Java. */
  private static Literal zero(DataType type) {
    try {
      return (Literal)
          Literal$.class.getMethod("default", DataType.class).invoke(Literal$.MODULE$, type);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Literal.default", e);
    }
  }

  private static NamedExpression constant(Attribute column) {
    return new Alias(
        column.nullable() ? new Literal(null, column.dataType()) : zero(column.dataType()),
        column.name(),
        column.exprId(),
        column.qualifier(),
        Option.empty(),
        ScalaCollections.toScala(List.of()));
  }
}
