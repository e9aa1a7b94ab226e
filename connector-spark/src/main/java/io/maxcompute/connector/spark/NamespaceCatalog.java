package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.Namespace;
import io.maxcompute.connector.common.service.Namespaces;
import io.maxcompute.connector.common.service.Tables;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.spark.runtime.RelationCache;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The level of a catalog above its tables: projects or, where the project has them, schemas. */
abstract class NamespaceCatalog implements SupportsNamespaces {
  private record Connection(MaxCompute service, Namespaces namespaces) {}

  /**
   * @param unlisted the options that did not come from the session's settings
   */
  private record Registration(String name, SparkSession session, Map<String, String> unlisted) {}

  private @Nullable Registration registration;
  private @Nullable Connection connection;

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    SparkSession session = SparkSession.active();
    Map<String, String> unlisted = new HashMap<>(options.asCaseSensitiveMap());
    unlisted.entrySet().removeAll(listedOptions(session, name).entrySet());
    registration = new Registration(name, session, unlisted);
    service();
  }

  @Override
  public String name() {
    String name = Objects.requireNonNull(registration).name();
    // Spark asks for the name just before each look into its cache, and calls nothing else on a
    // hit.
    RelationCache.forget(name);
    return name;
  }

  /**
   * The catalog's options as they are now. Spark hands them over only once, and would pass over a
   * later SET.
   */
  final Map<String, String> options() {
    Registration catalog = Objects.requireNonNull(registration);
    Map<String, String> options = listedOptions(catalog.session(), catalog.name());
    options.putAll(catalog.unlisted());
    return options;
  }

  private static Map<String, String> listedOptions(SparkSession session, String name) {
    return SparkSettings.under(session, "spark.sql.catalog." + name + ".");
  }

  private synchronized Connection connection() {
    Registration catalog = Objects.requireNonNull(registration);
    Settings settings = SparkSettings.ofCatalog(catalog.session(), options());
    if (connection == null || !connection.service().settings().equals(settings)) {

      MaxCompute service = MaxCompute.connect(settings);
      connection = new Connection(service, service.namespaces());
    }
    return connection;
  }

  /**
   * For work on tables. Spark also asks for the namespace in statements that have nothing to do
   * with them.
   */
  final MaxCompute service() {
    MaxCompute service = connection().service();
    for (Option<String> option : List.of(Options.TABLE, Options.QUERY, Options.PARTITION)) {
      if (service.settings().isSet(option)) {
        throw new OptionException(
            "Option '%s' belongs to one read or write. Take it off catalog %s, and off the session."
                .formatted(option, name()));
      }
    }
    return service;
  }

  private Namespaces namespaces() {
    return connection().namespaces();
  }

  /** Empty for levels that nothing in the service could be named by. */
  final Optional<Namespace> resolve(String[] levels) {
    return levels.length > 1 || !Arrays.stream(levels).allMatch(TableId::isName)
        ? Optional.empty()
        : Optional.of(
            namespaces().resolve(levels.length == 0 ? namespaces().defaultName() : levels[0]));
  }

  final Namespace existing(String[] levels) throws NoSuchNamespaceException {
    if (!namespaceExists(levels)) {
      throw new NoSuchNamespaceException(levels);
    }
    return resolve(levels).orElseThrow();
  }

  @Override
  public String[] defaultNamespace() {
    return new String[] {namespaces().defaultName()};
  }

  @Override
  public boolean namespaceExists(String[] levels) {
    return levels.length == 0 || (levels.length == 1 && namespaces().mayExist(levels[0]));
  }

  @Override
  public String[][] listNamespaces() {
    return namespaces().list().stream().map(name -> new String[] {name}).toArray(String[][]::new);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    existing(parent);
    return parent.length == 0 ? listNamespaces() : new String[0][];
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] levels)
      throws NoSuchNamespaceException {
    existing(levels);
    return Map.of();
  }

  @Override
  public void createNamespace(String[] levels, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    if (levels.length == 1 && namespaces().exists(levels[0])) {
      throw new NamespaceAlreadyExistsException(levels);
    }
    String name = String.join(".", levels);
    if (!Set.of(PROP_COMMENT, PROP_OWNER).containsAll(properties.keySet())) {
      throw new MaxComputeException(
          "Cannot create " + name + " with a location or properties: a schema has only a comment.");
    }
    namespaces().create(name, properties.get(PROP_COMMENT));
  }

  @Override
  public void alterNamespace(String[] levels, NamespaceChange... changes) {
    throw new MaxComputeException(
        "Cannot alter " + String.join(".", levels) + " from Spark. Use the MaxCompute console.");
  }

  @Override
  public boolean dropNamespace(String[] levels, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    Namespace namespace = existing(levels);
    // A project is refused below, and must keep its tables.
    if (namespaces().areSchemas()) {
      List<Tables.Entry> tables = service().tables().list(namespace);
      if (!tables.isEmpty() && !cascade) {
        throw new NonEmptyNamespaceException(levels);
      }
      if (!tables.isEmpty()) {
        throw new MaxComputeException(
            "Cannot drop "
                + namespace
                + " with CASCADE. Drop its "
                + tables.size()
                + " tables and views first.");
      }
    }
    namespaces().drop(String.join(".", levels));
    return true;
  }
}
