package io.maxcompute.connector.spark.write;

import static io.maxcompute.connector.spark.runtime.ScalaCollections.toJava;

import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.statement.RowStatement;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeRows;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.util.RowDeltaUtils;

/**
 * What the plan of an UPDATE, a DELETE or a MERGE does with the table's columns. Spark hands a
 * connector whole rows, and does not say which values it has only passed on.
 */
final class ChangePlan {
  /** By column, an expression that an update gives it. */
  final Map<String, Expression> assignments = new LinkedHashMap<>();

  private final TableInfo table;
  private final List<Attribute> scanned;
  private final Set<ExprId> used = new HashSet<>();
  private boolean inserts;

  private ChangePlan(TableInfo table, List<Attribute> scanned) {
    this.table = table;
    this.scanned = scanned;
  }

  /** Empty for a plan of a shape that is not known here. */
  static Optional<ChangePlan> of(ChangeWrite write, LogicalPlan query, List<Attribute> scanned) {
    ChangePlan plan = new ChangePlan(write.table(), scanned);
    List<Attribute> output = toJava(query.output());
    if (query instanceof MergeRows merge) {
      plan.addClauses(merge, output);
    } else if (query instanceof Project project && write.statement() != RowStatement.MERGE) {
      plan.addRow(toJava(project.expressions()), output);
    } else {
      return Optional.empty();
    }
    toJava(query.children()).forEach(plan::useAllBelow);
    return Optional.of(plan);
  }

  RowChange change() {
    return RowChange.of(table, assignments.keySet(), inserts);
  }

  /** The data columns that are scanned only to be written back as they are. */
  Set<Attribute> passedOn() {
    Predicate<String> needed =
        name ->
            Columns.indexOf(table.columns(), name) < 0
                || table.primaryKey().contains(name)
                || assignments.containsKey(name);
    return scanned.stream()
        .filter(column -> !used.contains(column.exprId()) && !needed.test(column.name()))
        .collect(Collectors.toSet());
  }

  private void addClauses(MergeRows merge, List<Attribute> output) {
    for (Expression part : toJava(merge.expressions())) {
      if (part instanceof MergeRows.Instruction clause) {
        use(clause.condition());
        for (scala.collection.Seq<Expression> row : toJava(clause.outputs())) {
          addRow(toJava(row), output);
        }
      }
    }
  }

  /**
   * One row that the plan puts out. Its first value is Spark's code for insert, update or delete.
   */
  private void addRow(List<Expression> values, List<Attribute> output) {
    Object operation = bare(values.get(0)) instanceof Literal literal ? literal.value() : null;
    boolean isInsert = Objects.equals(operation, RowDeltaUtils.INSERT_OPERATION());
    boolean isUpdate = !isInsert && !Objects.equals(operation, RowDeltaUtils.DELETE_OPERATION());
    inserts |= isInsert;
    for (int i = 1; i < values.size(); i++) {
      String name = output.get(i).name();
      Expression value = bare(values.get(i));
      if (!isUpdate || Columns.indexOf(table.allColumns(), name) < 0) {
        use(value);
      } else if (!isStored(value, name)) {
        assignments.put(name, value);
        use(value);
      }
    }
  }

  private boolean isStored(Expression value, String name) {
    return value instanceof Attribute given
        && scanned.stream()
            .anyMatch(
                column -> column.exprId().equals(given.exprId()) && column.name().equals(name));
  }

  /** Notes the columns that joins and filters look at. A projection that passes one on does not. */
  private void useAllBelow(LogicalPlan node) {
    if (!node.children().isEmpty()) {
      toJava(node.expressions()).stream()
          .filter(each -> !(node instanceof Project && each instanceof Attribute))
          .forEach(this::use);
      toJava(node.children()).forEach(this::useAllBelow);
    }
  }

  private void use(Expression expression) {
    toJava(expression.references().toSeq()).forEach(column -> used.add(column.exprId()));
  }

  private static Expression bare(Expression expression) {
    return expression instanceof Alias alias ? alias.child() : expression;
  }
}
