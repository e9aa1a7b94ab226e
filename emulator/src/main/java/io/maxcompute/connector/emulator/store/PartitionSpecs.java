package io.maxcompute.connector.emulator.store;

import io.maxcompute.connector.emulator.data.DataType;
import io.maxcompute.connector.emulator.data.Field;
import io.maxcompute.connector.emulator.http.ServiceError;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Partitions as text, such as {@code ds=20260101,region=cn}, and the rules for their values. */
public final class PartitionSpecs {
  /** The documented characters, and the hyphen that dates show to work. Others are undefined. */
  private static final Pattern VALUE = Pattern.compile("[A-Za-z0-9 :_$#.!@-]{1,255}");

  private PartitionSpecs() {}

  /** The values of a spec that names the table's leading partition columns, in order. */
  public static List<String> prefix(Table table, String spec) {
    List<Field> columns = table.definition.partitionColumns;
    List<String> values = new ArrayList<>();
    for (String part : spec.isEmpty() ? new String[0] : spec.split("[,/]", -1)) {
      String[] pair = part.split("=", -1);
      if (pair.length != 2 || Field.indexOf(columns, pair[0].strip()) != values.size()) {
        throw invalid(table, spec);
      }
      values.add(pair[1].replaceFirst("^(['\"])(.*)\\1$", "$2"));
    }
    return values;
  }

  /** The values of a spec that names every partition column; none if the table has none. */
  public static List<String> leaf(Table table, String spec) {
    if (spec.isEmpty() && table.isPartitioned()) {
      throw new ServiceError(
          400, "MissingPartitionSpec", "You need to specify a partition of " + table.name());
    }
    List<String> values = prefix(table, spec);
    if (values.size() != table.definition.partitionColumns.size()) {
      throw invalid(table, spec);
    }
    return values;
  }

  public static String format(Table table, List<String> values) {
    return IntStream.range(0, values.size())
        .mapToObj(i -> table.definition.partitionColumns.get(i).name() + "=" + values.get(i))
        .collect(Collectors.joining(","));
  }

  static void checkValues(Table table, List<String> values) {
    for (int i = 0; i < values.size(); i++) {
      Field column = table.definition.partitionColumns.get(i);
      boolean anyText = column.type().kind() == DataType.Kind.BIGINT;
      if (!VALUE.matcher(values.get(i)).matches()
          || !(anyText || fits(column.type(), values.get(i)))) {
        throw invalidValue(column, values.get(i));
      }
    }
  }

  /** Refuses text that is not a value of an integer key. */
  public static void checkNumber(Field key, String value) {
    if (key.type().isInteger() && !fits(key.type(), value)) {
      throw invalidValue(key, value);
    }
  }

  private static ServiceError invalidValue(Field key, String value) {
    return ServiceError.badPartition("invalid partition value: %s=%s".formatted(key.name(), value));
  }

  public static boolean fits(DataType type, String value) {
    if (!type.isInteger()) {
      return type.size() == 0 || value.length() <= type.size();
    }
    return value.matches("-?\\d+") && new BigInteger(value).bitLength() < 8 * type.width();
  }

  private static ServiceError invalid(Table table, String spec) {
    return new ServiceError(
        400,
        "InvalidPartitionSpec",
        "The partition '"
            + spec
            + "' does not match the partition columns of "
            + table.name()
            + ": "
            + table.definition.partitionColumns.stream().map(Field::name).toList());
  }
}
