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
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The level of a catalog above its tables: projects or, where the project has them, schemas. */
abstract class NamespaceCatalog implements SupportsNamespaces {
  private record Connection(String name, MaxCompute service, Namespaces namespaces) {}

  private @Nullable Connection connection;

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    Settings settings = SparkSettings.ofCatalog(options.asCaseSensitiveMap());
    for (Option<String> option : List.of(Options.TABLE, Options.QUERY, Options.PARTITION)) {
      if (settings.isSet(option)) {
        throw new OptionException(
            "Option '"
                + option.key()
                + "' belongs to one read or write. Take it off catalog "
                + name
                + ".");
      }
    }
    MaxCompute service = MaxCompute.connect(settings);
    connection = new Connection(name, service, service.namespaces());
  }

  @Override
  public String name() {
    return Objects.requireNonNull(connection).name();
  }

  final MaxCompute service() {
    return Objects.requireNonNull(connection).service();
  }

  private Namespaces namespaces() {
    return Objects.requireNonNull(connection).namespaces();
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
    return levels.length == 0 || (levels.length == 1 && namespaces().exists(levels[0]));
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
    if (namespaceExists(levels)) {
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
