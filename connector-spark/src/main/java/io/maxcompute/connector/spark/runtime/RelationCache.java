package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.OptionException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.package$;
import org.apache.spark.sql.catalyst.analysis.AnalysisContext;

/**
 * Works around SPARK-58330. Before 4.3, Spark resolves a table once in a statement, and gives every
 * later mention the options of the first.
 */
public final class RelationCache {
  private static final boolean IGNORES_OPTIONS =
      package$.MODULE$.SPARK_VERSION().matches("(3|4\\.[012])\\..*");

  private RelationCache() {}

  /** Makes the analysis on this thread resolve the next mention of a catalog's table afresh. */
  public static void forget(String catalog) {
    if (IGNORES_OPTIONS) {
      Map<?, ?> resolved = ScalaCollections.toMutableJava(AnalysisContext.get().relationCache());
      for (Object key : List.copyOf(resolved.keySet())) {
        if (key instanceof scala.Tuple2<?, ?> pair
            && pair._1() instanceof scala.collection.Seq<?> name
            && catalog.equals(name.apply(0))) {
          resolved.remove(key);
        }
      }
    }
  }

  /**
   * For the read of a table that Spark's own catalog holds, which cannot be made to forget. It
   * refuses options even where they would arrive, since a view can hide the second mention.
   */
  public static void refuseOptionsInSql(String table, boolean hasOptions) {
    if (!IGNORES_OPTIONS) {
      return;
    }
    Optional<String> name =
        SqlText.fragment()
            .map(text -> text.split("\\s", 2)[0])
            .map(text -> text.substring(text.lastIndexOf('.') + 1).replace("`", ""));
    if (name.isPresent() && (hasOptions || mentionsWithOptions(name.get()))) {
      throw new OptionException(
          "Cannot read %s with options in WITH: before 4.3, Spark can lose the options of a table in its own catalog. Filter with WHERE, or use MaxComputeCatalog."
              .formatted(table));
    }
  }

  private static boolean mentionsWithOptions(String name) {
    // The options of an INSERT's target are read from the text, and so are never lost.
    Pattern mention =
        Pattern.compile(
            "(?i)(\\b(?:INTO|OVERWRITE)\\s+(?:TABLE\\s+)?[\\w.`]*?)?\\b"
                + Pattern.quote(name)
                + "`?\\s+WITH\\s*\\(");
    return mention
        .matcher(SqlText.statement().orElse(""))
        .results()
        .anyMatch(found -> found.group(1) == null);
  }
}
