package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Changes to one table, in order. Each is checked against the table as the earlier ones leave it,
 * so that a statement with an impossible change is refused before anything is changed.
 */
public final class Alteration {
  /**
   * What one ALTER TABLE does.
   *
   * @param action completes the sentence "Cannot ..."
   * @param clause what follows the table's name
   * @param added the columns whose types the clause names
   * @param evolvesSchema whether only a project that allows schema evolution takes it
   */
  public record Step(String action, String clause, List<Column> added, boolean evolvesSchema) {}

  /** The properties that say what kind of table it is. */
  private static final Set<String> FIXED =
      Set.of(
          TableDefinition.TRANSACTIONAL,
          TableDefinition.AUTO_PARTITION,
          TableDefinition.NOT_COPYABLE);

  private final TableInfo table;
  private final List<Column> columns;
  private final List<Step> steps = new ArrayList<>();

  public Alteration(TableInfo table) {
    this.table = table;
    columns = new ArrayList<>(table.columns());
    if (table.kind().isView()) {
      throw refused("it is a view. Change it in MaxCompute's own SQL, which run_sql runs");
    }
  }

  public TableId table() {
    return table.id();
  }

  /** The data columns after the changes so far. */
  public List<Column> columns() {
    return List.copyOf(columns);
  }

  public List<Step> steps() {
    return List.copyOf(steps);
  }

  /** Adds it after the last data column. */
  public Alteration addColumn(Column column) {
    checkNewName(column);
    if (!column.nullable()) {
      throw refused(
          "the rows that it has would get NULL in column %s. Leave NOT NULL out"
              .formatted(column.name()));
    }
    columns.add(column);
    // Columns that follow one another share a statement, and so are added together or not at all.
    List<Column> added = List.of(column);
    if (!steps.isEmpty() && !steps.get(steps.size() - 1).added().isEmpty()) {
      added = Columns.concat(steps.remove(steps.size() - 1).added(), added);
    }
    steps.add(
        new Step(
            "add columns " + Columns.names(added),
            "ADD COLUMNS " + TableDefinition.nullableColumns(added),
            added,
            added.stream().anyMatch(each -> !each.type().children().isEmpty())));
    return this;
  }

  public Alteration dropColumn(String name) {
    Column column = columns.remove(nonKeyColumn(name, "dropped"));
    if (columns.isEmpty()) {
      throw refused(
          "it needs a column that is no partition key. Add another first, or drop the table");
    }
    steps.add(
        new Step(
            "drop column " + name, "DROP COLUMNS " + Sql.name(column.name()), List.of(), true));
    return this;
  }

  public Alteration renameColumn(String name, String newName) {
    int position = nonKeyColumn(name, "renamed");
    if (name.equalsIgnoreCase(newName)) {
      throw refused(
          "MaxCompute keeps names in lower case, so column %s has that name already"
              .formatted(name));
    }
    Column old = columns.get(position);
    Column renamed = new Column(newName, old.type(), old.nullable(), old.comment());
    checkNewName(renamed);
    columns.set(position, renamed);
    return step(
        "rename column " + name + " to " + newName,
        "CHANGE COLUMN " + Sql.name(name) + " RENAME TO " + Sql.name(newName));
  }

  /** An empty comment removes it. */
  public Alteration commentColumn(String name, String comment) {
    dataColumn(name, "given a comment");
    ColumnLimits.checkComment("column " + name, comment);
    return step(
        "set the comment of column " + name,
        "CHANGE COLUMN " + Sql.name(name) + " COMMENT " + Sql.literal(comment));
  }

  /** An empty comment removes it. */
  public Alteration comment(String comment) {
    ColumnLimits.checkComment("the table", comment);
    return step("set the comment", "SET COMMENT " + Sql.literal(comment));
  }

  public Alteration lifecycle(String days) {
    if (!TableDefinition.isLifecycle(days)) {
      throw refused("its lifecycle must be a number of days, which '" + days + "' is not");
    }
    return step("set the lifecycle", "SET LIFECYCLE " + days.strip());
  }

  /** Sets one of the service's own properties. */
  public Alteration property(String key, String value) {
    String folded = key.toLowerCase(Locale.ROOT);
    if (FIXED.contains(folded)) {
      throw fixed(key);
    }
    return step(
        "set property " + key,
        "SET TBLPROPERTIES (%s=%s)".formatted(Sql.literal(folded), Sql.literal(value)));
  }

  /** The failure for a property that only a new table can get. */
  public MaxComputeException fixed(String key) {
    return refused(
        "'%s' is fixed when a table is created. Copy the rows into a new table".formatted(key));
  }

  /** The failure for removing a property. */
  public MaxComputeException notRemovable(String key) {
    return refused(
        "MaxCompute removes no lifecycle or property, such as '%s'. Set it to another value"
            .formatted(key));
  }

  /** The failure for a kind of change that this class does not have. */
  public MaxComputeException unsupported() {
    return refused(
        "the connector adds, renames, drops and comments on whole columns, and sets the comment, the lifecycle"
            + " and properties. Make other changes in MaxCompute's own SQL, which run_sql runs");
  }

  /** {@code reason} has no closing full stop. */
  public MaxComputeException refused(String reason) {
    return new MaxComputeException("Cannot alter " + table.id() + ": " + reason + ".");
  }

  private Alteration step(String action, String clause) {
    steps.add(new Step(action, clause, List.of(), false));
    return this;
  }

  private void checkNewName(Column column) {
    ColumnLimits.check(List.of(column));
    if (Columns.indexOf(Columns.concat(columns, table.partitionColumns()), column.name()) >= 0) {
      throw refused("it has a column %s already. Choose another name".formatted(column.name()));
    }
  }

  /** The position of a column that decides neither a row's key nor its partition. */
  private int nonKeyColumn(String name, String changed) {
    int position = dataColumn(name, changed);
    if (table.primaryKey().stream().anyMatch(name::equalsIgnoreCase)) {
      throw cannotBe(changed, name, "part of the primary key");
    }
    if (TimePartitioning.of(table)
        .filter(time -> time.column().equalsIgnoreCase(name))
        .isPresent()) {
      throw cannotBe(changed, name, "the time from which partitions are derived");
    }
    return position;
  }

  private int dataColumn(String name, String changed) {
    if (Columns.indexOf(table.partitionColumns(), name) >= 0) {
      throw cannotBe(changed, name, "a partition key");
    }
    int position = Columns.indexOf(columns, name);
    if (position < 0) {
      throw refused("column %s is not among %s".formatted(name, Columns.names(columns)));
    }
    return position;
  }

  private MaxComputeException cannotBe(String changed, String name, String role) {
    return refused(
        "column %s is %s, which cannot be %s. Copy the rows into a new table"
            .formatted(name, role, changed));
  }
}
