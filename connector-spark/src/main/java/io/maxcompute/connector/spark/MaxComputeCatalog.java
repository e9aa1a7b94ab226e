package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.PublicApi;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.service.Ddl;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Namespace;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.table.TimePartitioning;
import io.maxcompute.connector.spark.runtime.InsertClause;
import io.maxcompute.connector.spark.runtime.RelationCache;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.catalog.TableWritePrivilege;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** A MaxCompute project as a Spark catalog: set {@code spark.sql.catalog.mc} to this class. */
@SuppressWarnings("deprecation") // Spark 3.5 requires the forms that take a StructType.
@PublicApi
public final class MaxComputeCatalog extends CatalogProcedures
    implements StagingTableCatalog, SupportsNamespaces, FunctionCatalog {
  private @Nullable CatalogSettings settings;

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    Versions.check();
    settings = new CatalogSettings(name, options.asCaseSensitiveMap());
    // Wrong options fail here, and not in some later statement.
    settings.service();
  }

  @Override
  public String name() {
    String name = settings().name();
    // Spark asks for the name just before each look into its cache, and calls nothing else on a
    // hit.
    RelationCache.forget(name);
    return name;
  }

  @Override
  public String[] defaultNamespace() {
    return namespaces().defaultNamespace();
  }

  @Override
  public boolean namespaceExists(String[] levels) {
    return namespaces().exists(levels);
  }

  @Override
  public String[][] listNamespaces() {
    return namespaces().list();
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    return namespaces().list(parent);
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] levels)
      throws NoSuchNamespaceException {
    namespaces().existing(levels);
    return Map.of();
  }

  @Override
  public void createNamespace(String[] levels, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    namespaces().create(levels, properties);
  }

  @Override
  public void alterNamespace(String[] levels, NamespaceChange... changes) {
    throw new MaxComputeException(
        "Cannot alter " + String.join(".", levels) + " from Spark. Use the MaxCompute console.");
  }

  @Override
  public boolean dropNamespace(String[] levels, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    return namespaces().drop(levels, cascade);
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    return service().tables().list(namespaces().existing(namespace)).stream()
        .map(table -> Identifier.of(namespace, table.name()))
        .toArray(Identifier[]::new);
  }

  @Override
  public Table loadTable(Identifier name) throws NoSuchTableException {
    return new CatalogTable(service(), describe(name), settings().options());
  }

  @Override
  public Table loadTable(Identifier name, String version) throws NoSuchTableException {
    return oldVersion(name, Options.VERSION_AS_OF, version);
  }

  @Override
  public Table loadTable(Identifier name, long micros) throws NoSuchTableException {
    return oldVersion(
        name, Options.TIMESTAMP_AS_OF, Instant.EPOCH.plus(micros, ChronoUnit.MICROS).toString());
  }

  private Table oldVersion(Identifier name, Option<String> option, String value)
      throws NoSuchTableException {
    return new CatalogTable(
        MaxCompute.connect(service().settings().with(option, value)),
        describe(name),
        settings().options());
  }

  /**
   * Spark wants a value for every column, so a generated key that an INSERT leaves out is no column
   * of its target.
   */
  @Override
  public Table loadTable(Identifier name, Set<TableWritePrivilege> privileges)
      throws NoSuchTableException {
    TableInfo table = describe(name);

    boolean keyLeftOut =
        TimePartitioning.of(table).isPresent()
            && InsertClause.current()
                .filter(
                    insert ->
                        insert.leavesOut(
                            table.partitionColumns().get(0).name(), table.allColumns().size()))
                .isPresent();
    return keyLeftOut
        ? new CatalogTable(service(), table, table.columns(), settings().options())
        : new CatalogTable(service(), table, settings().options());
  }

  @Override
  public Table createTable(
      Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    TableId table = unused(name);
    service()
        .ddl()
        .create(table, TableProperties.definition(table, schema, partitioning, properties), false);
    return new CatalogTable(service(), service().tables().describe(table), settings().options());
  }

  @Override
  public StagedTable stageCreate(
      Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    return stage(unused(name), schema, partitioning, properties, false);
  }

  @Override
  public StagedTable stageReplace(
      Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
      throws NoSuchTableException {
    TableInfo existing = describe(name);
    Ddl.checkReplaceable(existing);
    return stage(existing.id(), schema, partitioning, properties, true);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier name, StructType schema, Transform[] partitioning, Map<String, String> properties)
      throws NoSuchNamespaceException {
    Optional<TableInfo> existing = find(name);
    existing.ifPresent(Ddl::checkReplaceable);
    return stage(
        namespaces().existing(name.namespace()).table(name.name()),
        schema,
        partitioning,
        properties,
        existing.isPresent());
  }

  private StagedTable stage(
      TableId table,
      StructType schema,
      Transform[] partitioning,
      Map<String, String> properties,
      boolean replaces) {
    return NewTable.create(
        service(),
        table,
        schema,
        TableProperties.definition(table, schema, partitioning, properties),
        replaces);
  }

  @Override
  public Table alterTable(Identifier name, TableChange... changes) throws NoSuchTableException {
    service().ddl().alter(TableChanges.toAlteration(describe(name), changes));
    return loadTable(name);
  }

  @Override
  public boolean dropTable(Identifier name) {
    Optional<TableInfo> table = find(name);
    if (table.isPresent() && table.get().kind().isView()) {
      throw new MaxComputeException(
          "Cannot drop %s as a table: it is a view. Drop it in MaxCompute's own SQL."
              .formatted(table.get().id()));
    }
    table.ifPresent(found -> service().ddl().dropIfExists(found.id()));
    return table.isPresent();
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    // Spark passes the new name as it was typed: alone, or even with this catalog's in front.
    String[] levels = to.namespace();
    if (levels.length == 2 && levels[0].equalsIgnoreCase(name())) {
      levels = new String[] {levels[1]};
    }
    Identifier target = Identifier.of(levels.length == 0 ? from.namespace() : levels, to.name());
    TableId source = describe(from).id();
    if (tableExists(target)) {
      throw new TableAlreadyExistsException(target);
    }
    Namespace namespace =
        namespaces()
            .resolve(target.namespace())
            .orElseThrow(
                () ->
                    new MaxComputeException(
                        "Cannot rename "
                            + source
                            + " to "
                            + to
                            + ": a table stays in its project and schema"));
    service().ddl().rename(source, namespace.table(to.name()));
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return new Identifier[] {Identifier.of(namespace, MaxPt.NAME)};
  }

  @Override
  public UnboundFunction loadFunction(Identifier name) throws NoSuchFunctionException {
    if (!name.name().equalsIgnoreCase(MaxPt.NAME) || name.namespace().length > 1) {
      throw new NoSuchFunctionException(name);
    }
    return new MaxPt(
        service().settings(),
        (name.namespace().length == 0 ? defaultNamespace() : name.namespace())[0]);
  }

  private Optional<TableInfo> find(Identifier name) {
    return namespaces()
        .resolve(name.namespace())
        .filter(namespace -> TableId.isName(name.name()))
        .flatMap(namespace -> service().tables().find(namespace.table(name.name())));
  }

  private TableInfo describe(Identifier name) throws NoSuchTableException {
    return find(name).orElseThrow(() -> new NoSuchTableException(name));
  }

  private TableId unused(Identifier name)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    if (tableExists(name)) {
      throw new TableAlreadyExistsException(name);
    }
    return namespaces().existing(name.namespace()).table(name.name());
  }

  private CatalogSettings settings() {
    return Objects.requireNonNull(settings);
  }

  @Override
  MaxCompute service() {
    return settings().service();
  }

  private CatalogNamespaces namespaces() {
    return new CatalogNamespaces(settings());
  }
}
