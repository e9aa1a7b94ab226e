package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.service.Namespace;
import io.maxcompute.connector.common.service.Tables;
import io.maxcompute.connector.common.table.TableId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;

/** The level of a catalog above its tables: projects or, where the project has them, schemas. */
record CatalogNamespaces(CatalogSettings catalog) {
  /** Empty for levels that nothing in the service could be named by. */
  Optional<Namespace> resolve(String[] levels) {
    return levels.length > 1 || !Arrays.stream(levels).allMatch(TableId::isName)
        ? Optional.empty()
        : Optional.of(
            catalog
                .namespaces()
                .resolve(levels.length == 0 ? catalog.namespaces().defaultName() : levels[0]));
  }

  Namespace existing(String[] levels) throws NoSuchNamespaceException {
    if (!exists(levels)) {
      throw new NoSuchNamespaceException(levels);
    }
    return resolve(levels).orElseThrow();
  }

  String[] defaultNamespace() {
    return new String[] {catalog.namespaces().defaultName()};
  }

  boolean exists(String[] levels) {
    return levels.length == 0 || (levels.length == 1 && catalog.namespaces().mayExist(levels[0]));
  }

  String[][] list() {
    return catalog.namespaces().list().stream()
        .map(name -> new String[] {name})
        .toArray(String[][]::new);
  }

  String[][] list(String[] parent) throws NoSuchNamespaceException {
    existing(parent);
    return parent.length == 0 ? list() : new String[0][];
  }

  void create(String[] levels, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    if (levels.length == 1 && catalog.namespaces().exists(levels[0])) {
      throw new NamespaceAlreadyExistsException(levels);
    }
    String name = String.join(".", levels);
    if (!Set.of(SupportsNamespaces.PROP_COMMENT, SupportsNamespaces.PROP_OWNER)
        .containsAll(properties.keySet())) {
      throw new MaxComputeException(
          "Cannot create " + name + " with a location or properties: a schema has only a comment.");
    }
    catalog.namespaces().create(name, properties.get(SupportsNamespaces.PROP_COMMENT));
  }

  boolean drop(String[] levels, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    Namespace namespace = existing(levels);
    // A project is refused below, and must keep its tables.
    if (catalog.namespaces().areSchemas()) {
      List<Tables.Entry> tables = catalog.service().tables().list(namespace);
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
    catalog.namespaces().drop(String.join(".", levels));
    return true;
  }
}
