package io.maxcompute.connector.cli.flags;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;

/** {@code table[/partition]} as it is typed. */
public record TableArgument(TableId table, PartitionSpec partition) {
  public static TableArgument parse(String text, Settings settings) {
    String[] parts = text.split("/", -1);
    if (parts.length > 2 || parts[0].isEmpty()) {
      throw new OptionException(
          "Cannot use '"
              + text
              + "' as a table: write table or table/k1=v1,k2=v2, with commas between the keys.");
    }
    boolean schemaFirst =
        "true".equalsIgnoreCase(settings.sqlSettings().get("odps.namespace.schema"))
            && parts[0].split("\\.", -1).length == 2;
    return new TableArgument(
        TableId.parse(
            schemaFirst ? settings.get(Options.PROJECT) + "." + parts[0] : parts[0], settings),
        parts.length == 1 ? PartitionSpec.NONE : PartitionSpec.parse(parts[1]));
  }
}
