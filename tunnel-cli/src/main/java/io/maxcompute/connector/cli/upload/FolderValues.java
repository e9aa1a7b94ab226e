package io.maxcompute.connector.cli.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.format.Notices;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.binary.Base16;
import org.jspecify.annotations.Nullable;

/**
 * What the {@code key=value} folders above a file say about its rows.
 *
 * @param byColumn counted over the data columns and then the keys that the argument leaves open.
 *     Null stands for NULL
 */
record FolderValues(WriteSpec spec, Map<Integer, @Nullable String> byColumn) {
  /** The names for NULL of Spark and Hive, and of Flink. */
  private static final Set<String> NULLS =
      Set.of("__HIVE_DEFAULT_PARTITION__", "__DEFAULT_PARTITION__");

  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})++");

  static boolean givesAValue(String folder) {
    return folder.indexOf('=') > 0;
  }

  static FolderValues of(
      Inputs.Input input,
      List<String> folders,
      WriteSpec spec,
      boolean skipsExtraColumns,
      Notices notices) {
    List<Column> open = Columns.concat(spec.table().columns(), spec.dynamicColumns());
    List<Column> keys = spec.table().partitionColumns();
    Map<Integer, @Nullable String> values = new HashMap<>();
    for (String folder : folders.stream().filter(FolderValues::givesAValue).toList()) {
      String name = unescape(folder.substring(0, folder.indexOf('=')));
      String text = unescape(folder.substring(folder.indexOf('=') + 1));
      String value = NULLS.contains(text) ? null : text;
      int column = Columns.indexOf(open, name);
      int key = Columns.indexOf(keys, name);
      if (key >= 0) {
        try {
          value =
              PartitionValues.checkWritable(
                  keys.get(key), spec.orNullPartition(keys.get(key), value));
        } catch (MaxComputeException e) {
          throw refuse(
              input, folder, "names no partition. " + e.getMessage() + ". Rename the folder");
        }
      }
      if (column >= 0) {
        if (values.containsKey(column) && !Objects.equals(values.get(column), value)) {
          throw refuse(input, folder, "contradicts a folder above it. Rename one of them");
        }
        values.put(column, value);
      } else if (key >= 0) {
        if (!spec.fixed().value(keys.get(key).name()).equals(value)) {
          throw refuse(
              input,
              folder,
              "is not the partition %s of the argument. Leave that key out, or upload only its folder"
                  .formatted(spec.fixed()));
        }
      } else if (skipsExtraColumns) {
        notices.add(input.name(), "left out the folders' " + name + ", which the table lacks.");
      } else {
        throw refuse(
            input,
            folder,
            "names no column of %s, which has %s. Give --skip-extra-columns true to load the files without that value"
                .formatted(spec.table().id(), Columns.names(spec.table().allColumns())));
      }
    }
    return new FolderValues(spec, values);
  }

  /** The rows' partition, if the folders give every key that the argument leaves open. */
  Optional<PartitionSpec> partition() {
    List<@Nullable String> values = new ArrayList<>();
    for (int key = 0; key < spec.dynamicColumns().size(); key++) {
      values.add(byColumn.get(spec.table().columns().size() + key));
    }
    return values.isEmpty() || values.contains(null)
        ? Optional.empty()
        : Optional.of(spec.partitionOf(values));
  }

  /**
   * Decodes %XX. URLDecoder does not fit, because it turns a plus into a space and refuses a lone
   * percent sign.
   */
  private static String unescape(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(
            run ->
                Matcher.quoteReplacement(
                    new String(
                        new Base16().decode(run.group().replace("%", "").toUpperCase(Locale.ROOT)),
                        UTF_8)));
  }

  private static BadInputException refuse(Inputs.Input input, String folder, String reason) {
    return new BadInputException(
        "Cannot upload %s: its folder %s %s.".formatted(input.name(), folder, reason));
  }
}
