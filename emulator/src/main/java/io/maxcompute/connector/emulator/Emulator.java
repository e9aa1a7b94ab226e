package io.maxcompute.connector.emulator;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import io.maxcompute.connector.emulator.data.Batch;
import io.maxcompute.connector.emulator.data.BatchBuilder;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.data.Rows;
import io.maxcompute.connector.emulator.fault.Faults;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Request;
import io.maxcompute.connector.emulator.http.HttpServer;
import io.maxcompute.connector.emulator.service.Service;
import io.maxcompute.connector.emulator.service.SqlRun;
import io.maxcompute.connector.emulator.sql.Generators;
import io.maxcompute.connector.emulator.sql.Relation;
import io.maxcompute.connector.emulator.sql.Session;
import io.maxcompute.connector.emulator.sql.Sql;
import io.maxcompute.connector.emulator.store.Accounts;
import io.maxcompute.connector.emulator.store.Behaviour;
import io.maxcompute.connector.emulator.store.Catalog;
import io.maxcompute.connector.emulator.store.Limits;
import io.maxcompute.connector.emulator.store.MovableClock;
import io.maxcompute.connector.emulator.store.PartitionSpecs;
import io.maxcompute.connector.emulator.store.Table;
import io.maxcompute.connector.emulator.store.TableName;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A local MaxCompute: its API and its Tunnel service on one port, with everything in memory.
 *
 * <pre>{@code
 * try (Emulator emulator = Emulator.start()) {
 *   emulator.sql("CREATE TABLE t (id BIGINT, v STRING)");
 *   emulator.insert("t", List.of(row(1, "a"), row(2, null)));
 *   runJob(emulator.options());
 *   assertThat(emulator.rows("t")).contains(row(3L, "c"));
 * }
 * }</pre>
 *
 * <p>Tables are named {@code t}, {@code project.t} or {@code project.schema.t}, and partitions
 * {@code ds=20260101,region=cn}. Values are Boolean, Byte, Short, Integer, Long, Float, Double,
 * BigDecimal, String, byte[] (BINARY, and text that is not UTF-8), LocalDate, Instant (DATETIME,
 * TIMESTAMP), LocalDateTime (TIMESTAMP_NTZ), List (ARRAY, STRUCT) and Map. Any Number that fits may
 * be inserted, and so may {@code "nan"} into a DECIMAL without parameters.
 */
@PublicApi
public class Emulator implements AutoCloseable {
  public static final String PROJECT = "demo";
  public static final String ACCESS_KEY_ID = "demo";
  public static final String ACCESS_KEY_SECRET = "demo-secret";

  private static final String LOOPBACK = "127.0.0.1";

  private final String host;
  private final long cacheBytes;
  private final HttpServer server;
  private volatile Service service;

  Emulator(String host, int port, long cacheBytes) {
    this.host = host.equals("0.0.0.0") ? LOOPBACK : host;
    this.cacheBytes = cacheBytes;
    this.service = newService(cacheBytes);
    this.server =
        new HttpServer(
            host, port, exchange -> service.serve(exchange), () -> limits().uploadIdleLimit());
  }

  /** Starts on a free port of the loopback address. */
  public static Emulator start() {
    return start(LOOPBACK, 0);
  }

  public static Emulator start(String host, int port) {
    return start(host, port, 0);
  }

  /** Starts with this much memory for replaying encoded downloads, which benchmarks want. */
  public static Emulator start(String host, int port, long cacheBytes) {
    return new Emulator(host, port, cacheBytes);
  }

  /** A row that may hold nulls. */
  public static List<@Nullable Object> row(@Nullable Object... values) {
    return Arrays.asList(values);
  }

  public int port() {
    return server.port();
  }

  /** The API's endpoint, {@code http://127.0.0.1:port/api}. */
  public String endpoint() {
    return tunnelEndpoint() + "/api";
  }

  public String tunnelEndpoint() {
    return "http://" + host + ":" + port();
  }

  /** The connector's options for this emulator, in a new map that may be added to. */
  public Map<String, String> options() {
    return options(endpoint());
  }

  static Map<String, String> options(String endpoint) {
    Map<String, String> options = new LinkedHashMap<>();
    options.put("endpoint", endpoint);
    options.put("project", PROJECT);
    options.put("access-key-id", ACCESS_KEY_ID);
    options.put("access-key-secret", ACCESS_KEY_SECRET);
    return options;
  }

  /**
   * Runs statements with every type enabled, outside the request log, faults and limits.
   *
   * @return the rows of the last statement, if it is a query
   */
  public List<List<@Nullable Object>> sql(String script) {
    String terminated = script + "\n;";
    Sql.check(terminated);
    Relation result = locked(() -> Sql.run(session(), terminated)).rows();
    return result == null ? List.of() : result.values();
  }

  public void insert(String table, List<? extends List<?>> rows) {
    insert(table, "", rows);
  }

  /** Appends to a partition, which is created if missing. In a Delta table, upserts. */
  public void insert(String table, String partition, List<? extends List<?>> rows) {
    write(table, partition, false, columns -> checked(columns, rows));
  }

  /** Replaces the rows of a partition, or with an empty {@code partition} those of the table. */
  public void overwrite(String table, String partition, List<? extends List<?>> rows) {
    write(table, partition, true, columns -> checked(columns, rows));
  }

  /** Appends rows that take no memory: each is computed from its number whenever it is read. */
  public void generate(
      String table, String partition, long count, LongFunction<? extends List<?>> row) {
    write(table, partition, false, columns -> Rows.generated(columns, count, row));
  }

  /** Creates the partitions that are missing, much faster than SQL does. */
  public void addPartitions(String table, Collection<String> partitions) {
    synchronized (catalog()) {
      Table found = table(table);
      found.addPartitions(
          partitions.stream().map(spec -> PartitionSpecs.leaf(found, spec)).toList(),
          clock().now());
    }
  }

  /**
   * Makes a column or a partition column a generated one. The expression is {@code function(column,
   * 'constant', ...)}, and may name a function that no client knows.
   */
  public void setGenerateExpression(String table, String column, String expression) {
    synchronized (catalog()) {
      Generators.set(table(table).definition, column, expression);
    }
  }

  /** The committed rows, as {@code SELECT *} gives them: with any partition columns last. */
  public List<List<@Nullable Object>> rows(String table) {
    return locked(() -> Relation.of(table(table), table(table).partitions())).values();
  }

  /** The committed rows of one partition, without the partition columns. */
  public List<List<@Nullable Object>> rows(String table, String partition) {
    synchronized (catalog()) {
      Table found = table(table);
      return found
          .partition(PartitionSpecs.leaf(found, partition))
          .rows()
          .values(found.definition.columns);
    }
  }

  /** The number of committed rows in all partitions. */
  public long count(String table) {
    return locked(() -> table(table).partitions().stream().mapToLong(p -> p.rows().count()).sum());
  }

  /** The table's partitions, such as {@code ds=20260101,region=cn}, in order. */
  public List<String> partitions(String table) {
    synchronized (catalog()) {
      Table found = table(table);
      return found.partitions().stream()
          .map(partition -> PartitionSpecs.format(found, partition.values))
          .filter(spec -> !spec.isEmpty())
          .toList();
    }
  }

  /** The columns, partition columns last, such as {@code id bigint}. */
  public List<String> columns(String table) {
    return locked(
        () ->
            table(table).definition.allColumns().stream()
                .map(c -> c.name() + " " + c.type())
                .toList());
  }

  /** The tables and views of the project {@code demo}, in order. */
  public List<String> tables() {
    return tables(PROJECT, TableName.DEFAULT_SCHEMA);
  }

  public List<String> tables(String project, String schema) {
    return locked(() -> List.copyOf(catalog().project(project).tables(schema).keySet()));
  }

  /** Adds a project whose tables are named {@code project.table}. */
  public void createProject(String name) {
    synchronized (catalog()) {
      catalog().createProject(name, false);
    }
  }

  /** Adds a project with the schema {@code default} and these. */
  public void createProjectWithSchemas(String name, String... schemas) {
    synchronized (catalog()) {
      catalog().createProject(name, true);
      for (String schema : schemas) {
        catalog().project(name).createSchema(schema, true);
      }
    }
  }

  /** Gives a project the three-level model; its tables are then in the schema {@code default}. */
  public void enableSchemas(String project) {
    synchronized (catalog()) {
      catalog().project(project).hasSchemas = true;
    }
  }

  /** Turns on data protection, under which a query's result is refused unless it is capped. */
  public void protect(String project) {
    synchronized (catalog()) {
      catalog().project(project).dataProtection = true;
    }
  }

  public MovableClock clock() {
    return catalog().clock;
  }

  public Limits limits() {
    return catalog().limits;
  }

  public Behaviour behaviour() {
    return catalog().behaviour;
  }

  public Accounts accounts() {
    return catalog().accounts;
  }

  public Faults faults() {
    return service.faults();
  }

  /** The requests for these operations, or all if none is given, in the order of their arrival. */
  public List<Request> requests(Operation... operations) {
    List<Operation> wanted = List.of(operations);
    return service.requests().stream()
        .filter(request -> wanted.isEmpty() || wanted.contains(request.operation()))
        .toList();
  }

  public void clearRequests() {
    service.clearRequests();
  }

  /** The statements that clients have submitted, with their settings and outcomes. */
  public List<SqlRun> sqlRuns() {
    return service.sqlRuns();
  }

  /** Open sockets, idle ones that a client keeps alive included. */
  public int openConnections() {
    return server.openConnections();
  }

  /** The connections accepted since the start. A reset does not change it. */
  public long acceptedConnections() {
    return server.acceptedConnections();
  }

  /** Requests that are being served or held. */
  public int activeRequests() {
    return server.activeRequests();
  }

  /** Returns everything to how it was at the start, on the same port. */
  public void reset() {
    Service old = service;
    service = newService(cacheBytes);
    old.faults().clear();
  }

  @Override
  public void close() {
    faults().clear();
    server.close();
  }

  private static Service newService(long cacheBytes) {
    Catalog catalog = new Catalog();
    catalog.createProject(PROJECT, false);
    catalog.accounts.add(ACCESS_KEY_ID, ACCESS_KEY_SECRET);
    return new Service(catalog, cacheBytes);
  }

  private void write(
      String table, String partition, boolean overwrite, Function<List<Field>, Rows> source) {
    synchronized (catalog()) {
      Table found = table(table);
      List<String> values = PartitionSpecs.leaf(found, partition);
      Rows rows = source.apply(found.definition.columns);
      found.addPartitions(List.of(values), clock().now());
      found.write(found.partition(values), rows, overwrite, clock().now());
    }
  }

  private Rows checked(List<Field> columns, List<? extends List<?>> rows) {
    List<Batch> batches = BatchBuilder.build(columns, rows);
    batches.forEach(batch -> catalog().valueRules().check(columns, batch));
    return Rows.of(batches);
  }

  private Table table(String name) {
    return catalog().table(session().resolve(List.of(name.split("\\.", -1))));
  }

  private Session session() {
    return new Session(catalog(), PROJECT, ACCESS_KEY_ID, Map.of(), true);
  }

  private Catalog catalog() {
    return service.catalog();
  }

  private <T> T locked(Supplier<T> action) {
    synchronized (catalog()) {
      return action.get();
    }
  }
}
