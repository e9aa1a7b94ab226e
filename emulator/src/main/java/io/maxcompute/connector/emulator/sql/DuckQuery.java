package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Column;
import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.DataType.Kind;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.data.Values;
import io.maxcompute.connector.emulator.http.ServiceError;
import io.maxcompute.connector.emulator.store.Table;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;
import org.duckdb.DuckDBDriver;
import org.jspecify.annotations.Nullable;

/** Runs a query in a DuckDB of its own, which is given only the columns that the query names. */
final class DuckQuery {
  private static final Map<String, String> SETTINGS =
      Map.of(
          "threads", "1",
          "default_null_order", "nulls_first_on_asc_last_on_desc",
          // A client's SQL gets no access to files or to the network.
          "enable_external_access", "false",
          "autoinstall_known_extensions", "false",
          "autoload_known_extensions", "false");

  private static final Pattern UNKNOWN_FUNCTION =
      Pattern.compile("Function with name \"?(\\w+)\"? (?:does not exist|is not in the catalog)");
  private static final Pattern UNKNOWN_SYNTAX = Pattern.compile("Parser Error: (.*)");

  private final Session session;
  private final Function<Table, Relation> sources;
  private final List<Token> query;
  private final List<Field> loaded = new ArrayList<>();

  DuckQuery(Session session, Function<Table, Relation> sources, List<Token> query) {
    this.session = session;
    this.sources = sources;
    this.query = query;
  }

  Relation run() {
    return run(Map.of());
  }

  Relation run(Map<String, Relation> given) {
    Translator translator = new Translator(session);
    translator.commonTables.addAll(given.keySet());
    String sql = translator.translate(query);
    Properties settings = new Properties();
    settings.putAll(SETTINGS);
    try (DuckDBConnection duck =
            (DuckDBConnection) new DuckDBDriver().connect("jdbc:duckdb:", settings);
        Statement statement = duck.createStatement()) {
      statement.execute(Translator.MACROS);
      for (Table table : translator.tables) {
        load(duck, statement, table.name().toString(), sources.apply(table));
      }
      for (Map.Entry<String, Relation> rows : given.entrySet()) {
        load(duck, statement, rows.getKey(), rows.getValue());
      }
      return fetch(statement, sql, describe(duck, sql));
    } catch (SQLException e) {
      throw failure(String.valueOf(e.getMessage()));
    }
  }

  /**
   * The vendor's grammar has accepted the query, so an unknown function or syntax is a gap in the
   * emulator.
   */
  private static ServiceError failure(String message) {
    Matcher function = UNKNOWN_FUNCTION.matcher(message);
    Matcher syntax = UNKNOWN_SYNTAX.matcher(message);
    if (function.find()) {
      return ServiceError.unsupported("the function " + function.group(1));
    } else if (syntax.find()) {
      return ServiceError.unsupported(
          "the syntax of this query; DuckDB, which runs it, says: " + syntax.group(1));
    }
    return SqlErrors.semantic("(as DuckDB ran it) " + message);
  }

  private void load(DuckDBConnection duck, Statement statement, String table, Relation source)
      throws SQLException {
    List<Integer> positions =
        IntStream.range(0, source.fields().size())
            .filter(i -> isNeeded(source.fields().get(i)))
            .boxed()
            .toList();
    List<Field> fields = positions.stream().map(source.fields()::get).toList();
    loaded.addAll(fields);
    String name = DuckTypes.quote(table);
    if (fields.isEmpty()) {
      statement.execute("CREATE TABLE " + name + " AS FROM range(" + source.rows().count() + ")");
      return;
    }
    statement.execute(
        "CREATE OR REPLACE TABLE texts (" + each(fields.size(), i -> "c" + i + " VARCHAR") + ")");
    try (DuckDBAppender appender = duck.createAppender("texts")) {
      for (Batch stored : source.rows().read()) {
        append(appender, stored.select(source.fields(), positions));
      }
    }
    String casts =
        each(
            fields.size(),
            i ->
                (needsValue(fields.get(i))
                        ? DuckTypes.castText("c" + i, fields.get(i).type())
                        : "c" + i)
                    + " AS "
                    + DuckTypes.quote(fields.get(i).name()));
    statement.execute("CREATE TABLE " + name + " AS SELECT " + casts + " FROM texts");
  }

  private boolean isNeeded(Field column) {
    return readsEveryColumn() || query.stream().anyMatch(token -> names(token, column));
  }

  /**
   * A column that is only tested for NULL, or only shares its name with an alias, stays text, so it
   * may hold what DuckDB's type cannot.
   */
  private boolean needsValue(Field column) {
    return readsEveryColumn()
        || IntStream.range(1, query.size())
            .anyMatch(
                i -> names(query.get(i), column) && !query.get(i - 1).is("as") && !isNullTest(i));
  }

  private boolean isNullTest(int position) {
    Tokens rest = new Tokens(query.subList(position + 1, query.size()));
    return Stream.of("where", "and", "or", "not", "(").anyMatch(query.get(position - 1)::is)
        && (rest.accept("is", "null") || rest.accept("is", "not", "null"));
  }

  private boolean readsEveryColumn() {
    Token previous = query.get(0);
    for (Token token : query) {
      boolean star =
          token.is("*") && Stream.of("select", "distinct", "all", ",", ".").anyMatch(previous::is);
      if (star || token.is("natural")) {
        return true;
      }
      previous = token;
    }
    return false;
  }

  /** Whether the token names the column. A keyword does so only in quotes. */
  private static boolean names(Token token, Field column) {
    return token.isName()
        && token.lower().equals(column.name())
        && Stream.of("select", "from", "where", "order", "table", "partition").noneMatch(token::is);
  }

  private static void append(DuckDBAppender appender, Batch batch) throws SQLException {
    for (int row = batch.from(); row < batch.to(); row++) {
      appender.beginRow();
      for (Column column : batch.columns()) {
        Object value = Values.get(column, row);
        if (value == null) {
          appender.appendNull();
        } else {
          appender.append(DuckTypes.toText(value, column.type()));
        }
      }
      appender.endRow();
    }
  }

  private List<Field> describe(DuckDBConnection duck, String sql) throws SQLException {
    try (PreparedStatement prepared = duck.prepareStatement(sql)) {
      ResultSetMetaData columns = prepared.getMetaData();
      List<List<Token>> items = selectList();
      List<Field> fields = new ArrayList<>();
      for (int i = 0; i < columns.getColumnCount(); i++) {
        String label = columns.getColumnLabel(i + 1).toLowerCase(Locale.ROOT);
        DataType type = DuckTypes.parse(Tokens.of(columns.getColumnTypeName(i + 1)));
        List<Token> item = items.size() == columns.getColumnCount() ? items.get(i) : List.of();
        boolean named =
            query.stream().anyMatch(t -> t.isName() && t.lower().equals(label))
                || Field.indexOf(loaded, label) >= 0;
        fields.add(new Field(named ? label : "_c" + i, serviceType(item, label, type)));
      }
      return fields;
    }
  }

  /** The items of the outermost SELECT. */
  private List<List<Token>> selectList() {
    List<List<Token>> selects = Tokens.split(query, "select");
    return selects.size() < 2
        ? List.of()
        : Tokens.split(Tokens.split(selects.get(1), "from").get(0), ",");
  }

  /** DuckDB has one type for several of the service's; a cast or a column's name tells which. */
  private DataType serviceType(List<Token> item, String label, DataType type) {
    Tokens in = new Tokens(item);
    List<DataType> candidates = new ArrayList<>();
    if (in.accept("cast")) {
      candidates.add(Translator.castType(session, in.parenthesised()));
    } else if (in.peek(1).kind() == Token.Kind.STRING
        && (in.peek().is("timestamp_ntz") || in.peek().is("json"))) {
      candidates.add(new Types(session, in).type());
      in.next();
    } else {
      String column = in.peek().isName() ? last(in.dottedName()) : label;
      loaded.stream()
          .filter(field -> field.name().equals(column))
          .forEach(field -> candidates.add(field.type()));
    }
    in.accept("*");
    in.accept("as");
    boolean nothingMore = in.atEnd() || (in.next().isName() && in.atEnd());
    for (DataType candidate : candidates) {
      if (nothingMore && DuckTypes.name(candidate).equals(DuckTypes.name(type))) {
        return candidate;
      }
    }
    boolean hasInt = session.trusted() || session.isOn(Session.NEW_TYPES);
    return type.kind() == Kind.INT && !hasInt ? DataType.of(Kind.BIGINT) : type;
  }

  private static Relation fetch(Statement statement, String sql, List<Field> fields)
      throws SQLException {
    String texts =
        each(fields.size(), i -> "c" + i + "::" + DuckTypes.textName(fields.get(i).type()));
    List<Batch> batches = new ArrayList<>();
    BatchBuilder builder = new BatchBuilder(fields, batches::add);
    try (ResultSet rows =
        statement.executeQuery(
            "SELECT "
                + texts
                + " FROM ("
                + sql
                + ") result("
                + each(fields.size(), i -> "c" + i)
                + ")")) {
      while (rows.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (Field field : fields) {
          row.add(DuckTypes.fromText(rows.getObject(row.size() + 1), field.type()));
        }
        builder.addRow(row);
      }
    }
    builder.flush();
    return new Relation(fields, Rows.of(batches));
  }

  private static String last(List<String> parts) {
    return parts.get(parts.size() - 1);
  }

  private static String each(int count, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(", "));
  }
}
