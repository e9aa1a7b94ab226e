package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.TableArgument;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.Relation;
import io.maxcompute.connector.common.read.ScanPlanner;
import io.maxcompute.connector.common.service.Instance;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a download or an unload reads: the source's rows, and which of their columns. */
final class Selection {
  private static final Pattern INSTANCE = Pattern.compile("(?i)instance://(?:(\\w+)/)?([\\w-]+)");
  private static final Pattern ORDER = Pattern.compile("(?i)\\border\\b");

  private final Flags flags;
  private final long limit;
  private final @Nullable TableArgument table;
  private final @Nullable Instance instance;

  /** {@code source} is null for a query. Sends nothing yet. */
  Selection(@Nullable String source, Flags flags, Settings settings) {
    this.flags = flags;
    limit = flags.number(Flag.LIMIT, 1, Long.MAX_VALUE, ScanPlanner.NO_LIMIT);
    boolean isInstance = source != null && source.toLowerCase(Locale.ROOT).startsWith("instance:");
    instance = source != null && isInstance ? instance(source, settings) : null;
    table = source == null || isInstance ? null : TableArgument.parse(source, settings);
  }

  long limit() {
    return limit;
  }

  /** Runs the query, if there is one. */
  Relation resolve(MaxCompute service) {
    if (table != null) {
      return new Relation.Table(service.tables().describe(table.table()));
    }
    return Relation.of(
        service,
        instance != null ? instance : service.sql().query(flags.find(Flag.QUERY).orElseThrow()));
  }

  /**
   * Whether the rows may be sorted. An instance or a view counts as sorted, because its query is
   * unknown.
   */
  boolean mayBeOrdered(Relation relation) {
    if (relation instanceof Relation.Table stored) {
      return stored.info().kind() == TableInfo.Kind.VIEW;
    }
    return flags.find(Flag.QUERY).map(sql -> ORDER.matcher(sql).find()).orElse(true);
  }

  List<PartitionSpec> partitions(MaxCompute service, Relation relation) {
    return relation.partitions(service, PartitionSpec.NONE);
  }

  /** With {@code openKeys}, rows end in the partition values that the argument does not give. */
  Projection projection(Relation relation, boolean openKeys) {
    List<String> names = new ArrayList<>();
    if (flags.has(Flag.COLUMN_INDEXES)) {
      for (String index : list(Flag.COLUMN_INDEXES)) {
        if (!index.matches("\\d{1,9}") || Integer.parseInt(index) >= relation.columns().size()) {
          throw flags.refuse(
              Flag.COLUMN_INDEXES,
              "the columns of %s are numbered from 0 to %s"
                  .formatted(relation, relation.columns().size() - 1));
        }
        names.add(relation.columns().get(Integer.parseInt(index)).name());
      }
    } else {
      names.addAll(
          flags.has(Flag.COLUMN_NAMES)
              ? list(Flag.COLUMN_NAMES)
              : Columns.names(relation.columns()));
    }
    boolean unasked =
        openKeys
            && !flags.has(Flag.WITH_PARTITION)
            && !flags.has(Flag.COLUMN_NAMES)
            && !flags.has(Flag.COLUMN_INDEXES);
    for (Column key : relation.partitionColumns()) {
      if (flags.isOn(Flag.WITH_PARTITION) || (unasked && asked().get(key.name()) == null)) {
        names.add(key.name());
      }
    }
    return Projection.of(relation, names);
  }

  /** The settings under which the source is read: they name the argument's partition. */
  Settings narrow(Settings settings) {
    return asked().isEmpty() ? settings : settings.with(Options.PARTITION, asked().toString());
  }

  private PartitionSpec asked() {
    return table == null ? PartitionSpec.NONE : table.partition();
  }

  private List<String> list(Flag flag) {
    return Stream.of(flags.find(flag).orElseThrow().split(",", -1)).map(String::strip).toList();
  }

  private static Instance instance(String source, Settings settings) {
    Matcher parts = INSTANCE.matcher(source);
    if (!parts.matches()) {
      throw new OptionException(
          "Cannot use '" + source + "': write instance://<id> or instance://<project>/<id>.");
    }
    return new Instance(
        parts.group(1) == null ? settings.get(Options.PROJECT) : parts.group(1), parts.group(2));
  }
}
