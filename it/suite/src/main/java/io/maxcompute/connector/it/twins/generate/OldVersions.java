package io.maxcompute.connector.it.twins.generate;

import java.util.List;
import java.util.stream.Collectors;

/**
 * Time travel, which the engines' own tables lack. A statement copies a table, which makes version
 * 2 of the copy, and then empties the copy. That version must hold the rows of the original.
 */
final class OldVersions {
  private final World world;
  private final Definitions definitions;

  OldVersions(World world) {
    this.world = world;
    definitions = new Definitions(world);
  }

  /** Only Delta tables keep versions, and a copy can be one only if its rows have a unique key. */
  static boolean hasKey(Table table) {
    return table.kind() == Table.Kind.KEYED;
  }

  void read(Draft draft) {
    Table source = world.pick(OldVersions::hasKey);
    String name = world.dice.name("t");
    // The copy has no partitions, because each partition's commit would make a version of its own.
    Table copy =
        new Table(name, Table.Kind.KEYED, source.columns(), List.of(), source.fullKey(), name);
    String where = new Conditions(world).where(source, "", 70);
    if (world.spark) {
      copyInSpark(draft, source, copy);
    } else {
      copyInFlink(draft, source, copy);
    }
    String version = world.spark ? " VERSION AS OF 2" : " /*+ OPTIONS('versionAsOf' = '2') */";
    // Later statements are not told of the copy, since an empty table would show them little.
    draft
        .writes(copy)
        .maxCompute("TRUNCATE TABLE " + name)
        .maxCompute("SELECT * FROM " + name + version + where)
        .own("SELECT * FROM " + source.name() + where);
  }

  private static void copyInSpark(Draft draft, Table source, Table copy) {
    String key = copy.key().stream().map(Column::name).collect(Collectors.joining(","));
    draft
        .maxCompute(
            "CREATE TABLE %s TBLPROPERTIES ('primary-key' = '%s') AS SELECT * FROM %s"
                .formatted(copy.name(), key, source.name()))
        .own(
            "CREATE TABLE %s USING parquet AS SELECT * FROM %s WHERE false"
                .formatted(copy.name(), source.name()));
  }

  private void copyInFlink(Draft draft, Table source, Table copy) {
    String key = ", PRIMARY KEY (%s) NOT ENFORCED".formatted(Table.names(copy.key()));
    String columns =
        source.list(source.columns(), column -> column.sql() + " " + column.type().sql());
    draft
        .both(
            "CREATE TABLE %s (%s%s)%s"
                .formatted(
                    copy.name(), columns, Markup.either(key, ""), definitions.storage(copy, "")))
        .maxCompute("INSERT INTO %s SELECT * FROM %s".formatted(copy.name(), source.name()));
  }
}
