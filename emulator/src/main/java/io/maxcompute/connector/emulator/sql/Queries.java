package io.maxcompute.connector.emulator.sql;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.store.Definition;
import io.maxcompute.connector.emulator.store.Generator;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** Runs one SELECT: by copying where it only picks columns and rows, otherwise in DuckDB. */
final class Queries {
  private static final int MAX_VIEW_DEPTH = 8;

  private final Session session;
  private final boolean fullScans;
  private final int depth;
  private final Set<String> filteredColumns = new HashSet<>();
  private final Map<TableName, Relation> sources = new HashMap<>();

  private Queries(Session session, boolean fullScans, int depth) {
    this.session = session;
    this.fullScans = fullScans;
    this.depth = depth;
  }

  static Relation run(Session session, List<Token> query) {
    return run(session, query, Map.of());
  }

  /** The query may also read the {@code given} rows, by their names. */
  static Relation run(Session session, List<Token> query, Map<String, Relation> given) {
    boolean fullScans = session.trusted() || session.isOn("odps.sql.allow.fullscan");
    return new Queries(session, fullScans, 0).select(query, given);
  }

  /** Runs a query with full scans allowed, as CREATE VIEW needs. */
  static Relation runForView(Session session, List<Token> query) {
    return new Queries(session, true, 0).select(query);
  }

  static int position(List<Field> fields, String name) {
    int position = Field.indexOf(fields, name);
    if (position < 0) {
      throw SqlErrors.semantic("column " + name + " cannot be resolved");
    }
    return position;
  }

  private Relation select(List<Token> query) {
    return select(query, Map.of());
  }

  private Relation select(List<Token> query, Map<String, Relation> given) {
    query.stream()
        .dropWhile(token -> !token.is("where") && !token.is("on"))
        .filter(Token::isName)
        .forEach(token -> filteredColumns.add(token.lower()));
    Projection plain = Projection.parse(session, query);
    if (plain != null) {
      Relation source =
          source(TimeTravel.apply(session, session.table(plain.table()), plain.version()));
      // A trial on no rows shows cheaply whether the columns can be copied.
      if (plain.apply(new Relation(source.fields(), Rows.EMPTY)) != null) {
        return requireNonNull(plain.apply(plain.tail().isEmpty() ? source : filter(plain, source)));
      }
    }
    return new DuckQuery(session, this::source, query).run(given);
  }

  /** Lets DuckDB choose and order the rows, but takes their values from the source. */
  private Relation filter(Projection plain, Relation source) {
    NavigableMap<Long, Batch> batches = new TreeMap<>();
    long count = 0;
    for (Batch batch : source.rows().read()) {
      batches.put(count, batch);
      count += batch.rows();
    }
    List<Batch> kept = new ArrayList<>();
    BatchBuilder builder = new BatchBuilder(source.fields(), kept::add);
    for (List<?> match :
        new DuckQuery(session, this::source, plain.rowNumberQuery()).run().values()) {
      long number = (Long) requireNonNull(match.get(0));
      Map.Entry<Long, Batch> holder = requireNonNull(batches.floorEntry(number));
      int row = holder.getValue().from() + (int) (number - holder.getKey());
      for (int i = 0; i < source.fields().size(); i++) {
        builder.column(i).addFrom(holder.getValue().columns().get(i), row);
      }
      builder.endRow();
    }
    builder.flush();
    return new Relation(source.fields(), Rows.of(kept));
  }

  private Relation source(Table table) {
    return sources.computeIfAbsent(
        table.name(), name -> table.definition.isView() ? expand(table) : scan(table));
  }

  private Relation scan(Table table) {
    List<Field> keys = table.definition.partitionColumns;
    Generator auto = table.definition.autoPartition();
    boolean prunedByTime = auto != null && filteredColumns.contains(auto.column());
    if (!fullScans
        && !prunedByTime
        && !keys.isEmpty()
        && keys.stream().map(Field::name).noneMatch(filteredColumns::contains)) {
      throw SqlErrors.semantic(
          "Table(%s) is full scan with all partitions, please specify partition predicates, or set odps.sql.allow.fullscan=true"
              .formatted(table.name()));
    }
    return Relation.of(table, table.partitions());
  }

  private Relation expand(Table view) {
    if (depth == MAX_VIEW_DEPTH) {
      throw SqlErrors.semantic(
          "views are nested over " + MAX_VIEW_DEPTH + " deep at " + view.name());
    }
    Definition definition = view.definition;
    String mode = definition.viewSettings.get(Session.SCHEMA_SYNTAX);
    if (!session.trusted()
        && mode != null
        && Boolean.parseBoolean(mode) != session.isOn(Session.SCHEMA_SYNTAX)) {
      throw SqlErrors.semantic(
          "the view %s was created with %s=%s, and can be read only in that mode"
              .formatted(view.name(), Session.SCHEMA_SYNTAX, mode));
    }
    Session creator =
        new Session(
            session.catalog(), definition.viewProject, view.owner, definition.viewSettings, true);
    Queries inner = new Queries(creator, fullScans, depth + 1);
    inner.filteredColumns.addAll(filteredColumns);
    Relation result = inner.select(Lexer.tokens(definition.viewText));
    List<Integer> leading = Field.positions(definition.columns);
    return result.pick(leading, definition.columns);
  }
}
