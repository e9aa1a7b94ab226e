package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.SqlFailedException;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableDefinition;
import io.maxcompute.connector.common.table.TableId;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.ScalaCollections;
import io.maxcompute.connector.spark.runtime.SparkSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One {@code df.write.save}, in any mode, to a table that may be missing. */
final class Save {
  private static final Logger LOG = LoggerFactory.getLogger(Save.class);

  /** Where Spark 4 puts the columns of clusterBy. */
  private static final String CLUSTERING_KEY = "__clustering_columns";

  private final Dataset<Row> data;
  private final Map<String, String> options;
  private final List<String> partitionBy;
  private final MaxCompute service;
  private final TableId target;

  Save(Dataset<Row> data, Map<String, String> given) {
    this.data = data;
    options = new HashMap<>(given);
    String keys = options.remove(DataSourceUtils.PARTITIONING_COLUMNS_KEY());
    partitionBy =
        keys == null
            ? List.of()
            : ScalaCollections.toJava(DataSourceUtils.decodePartitioningColumns(keys));
    if (options.containsKey(CLUSTERING_KEY)) {
      throw new OptionException(
          "Cannot save with clusterBy. Create a clustered table in MaxCompute's own SQL, and overwrite it.");
    }
    Settings settings = SparkSettings.ofSource(new CaseInsensitiveStringMap(options));
    if (settings.isSet(Options.QUERY)) {
      throw MaxComputeTable.queryIsNoTarget();
    }
    service = MaxCompute.connect(settings);
    target = TableId.of(settings);
  }

  void run(SaveMode mode) {
    if (!exists()) {
      create(mode);
    } else if (mode == SaveMode.Append || mode == SaveMode.Overwrite) {
      DataFrameWriter<Row> writer = writer(options).mode(mode);
      (partitionBy.isEmpty() ? writer : writer.partitionBy(partitionBy.toArray(String[]::new)))
          .save();
    } else {
      leaveAlone(mode);
    }
  }

  /** The table gets its name only once it has all the rows. */
  private void create(SaveMode mode) {
    NewTable table = NewTable.create(service, target, data.schema(), definition(), false);
    boolean created = false;
    try {
      Map<String, String> redirected = new HashMap<>(options);
      redirected.keySet().removeIf(key -> Options.find(key).equals(Optional.of(Options.TABLE)));
      redirected.put(Options.TABLE.key(), table.temporary().toString());
      writer(redirected).mode(SaveMode.Append).save();
      created = publish(table, mode);
    } finally {
      if (!created) {
        table.abortStagedChanges();
      }
    }
  }

  private boolean publish(NewTable table, SaveMode mode) {
    try {
      table.commitStagedChanges();
      LOG.info("Created table {}, which did not exist, and saved the rows in it", target);
      return true;
    } catch (SqlFailedException e) {
      if (!exists()) {
        throw e;
      }
      if (mode == SaveMode.Append || mode == SaveMode.Overwrite) {
        throw new MaxComputeException(
            "Cannot create table %s: another job has just done so. Nothing was published. Run this job again."
                .formatted(target),
            e);
      }
      leaveAlone(mode);
      return false;
    }
  }

  private void leaveAlone(SaveMode mode) {
    if (mode == SaveMode.ErrorIfExists) {
      String[] namespace =
          Stream.of(target.project(), target.schema())
              .filter(Objects::nonNull)
              .toArray(String[]::new);
      Save.<RuntimeException>throwUndeclared(
          new TableAlreadyExistsException(Identifier.of(namespace, target.name())));
    }
    LOG.info("Saved nothing, because table {} exists and the mode is ignore", target);
  }

  /** As in Parquet files, every column may be NULL. */
  private TableDefinition definition() {
    Set<String> named =
        service
            .settings()
            .find(Options.PARTITION)
            .map(text -> PartitionSpec.parse(text).values().keySet())
            .orElse(Set.of());
    List<String> keys =
        Stream.concat(
                named.stream().filter(key -> partitionBy.stream().noneMatch(key::equalsIgnoreCase)),
                partitionBy.stream())
            .toList();
    StructType schema = new StructType();
    for (StructField field : data.schema().fields()) {
      // MaxCompute has no DATE keys. A write gives a STRING key the date's text.
      boolean dateKey =
          field.dataType().equals(DataTypes.DateType)
              && keys.stream().anyMatch(field.name()::equalsIgnoreCase);
      schema =
          schema.add(
              field.name(),
              dateKey ? DataTypes.StringType : field.dataType(),
              true,
              field.metadata());
    }
    for (String key : keys) {
      if (SparkTypes.indexOf(schema, key) < 0) {
        if (named.stream().noneMatch(key::equalsIgnoreCase)) {
          throw new OptionException(
              "Cannot create table %s: partitionBy names %s, which is not among the columns %s."
                  .formatted(target, key, List.of(data.columns())));
        }
        schema = schema.add(key, DataTypes.StringType);
      }
    }
    return TableProperties.definition(target, schema, MaxComputeTable.identities(keys), Map.of());
  }

  private boolean exists() {
    return service.tables().find(target).isPresent();
  }

  private DataFrameWriter<Row> writer(Map<String, String> given) {
    return data.write().format(SourceTables.class.getName()).options(given);
  }

  /** Callers catch Spark's own exception, which Java takes for a checked one. */
  @SuppressWarnings("unchecked")
  private static <E extends Exception> void throwUndeclared(Exception failure) throws E {
    throw (E) failure;
  }
}
