package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.config.OptionException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * The head of the SQL INSERT that Spark is planning. Spark withholds its PARTITION clause in
 * dynamic mode, and can lose its options or hand over those of another mention of the table, so
 * both are read from the text.
 *
 * @param overwrite whether it is an INSERT OVERWRITE, which follows the overwrite mode
 * @param partition the values in its PARTITION clause
 * @param columns its column list, if it has one
 * @param options those in its WITH clause
 */
public record InsertClause(
    boolean overwrite,
    Map<String, String> partition,
    List<String> columns,
    Map<String, String> options) {
  private static final String GAP = "(?:\\s|--[^\\n]*+|/\\*.*?\\*/)++";
  private static final Pattern OVERWRITE =
      Pattern.compile("(?is)INSERT" + GAP + "(?:WITH\\s+SCHEMA\\s+EVOLUTION\\s+)?OVERWRITE\\b");

  private static final Pattern OPTIONS = Pattern.compile("(?i)\\bWITH\\s*\\(");

  /** Spark builds no INSERT until it has evaluated such a name. */
  private static final Pattern COMPUTED_NAME =
      Pattern.compile("(?i)^([\\w\\s]+\\s)IDENTIFIER\\s*\\((?:[^()]|\\([^()]*+\\))*+\\)");

  /** Empty for a write through the DataFrame API, and for the one inside a CREATE TABLE. */
  public static Optional<InsertClause> current() {
    Optional<String> head =
        SqlText.fragment()
            .filter(text -> text.regionMatches(true, 0, "INSERT", 0, "INSERT".length()));
    Optional<InsertClause> insert = head.flatMap(InsertClause::parse);
    if (insert.isEmpty() && head.filter(OPTIONS.asPredicate()).isPresent()) {
      throw new OptionException(
          "Cannot tell which options this INSERT has in WITH. Give its table by a plain name, or leave them out.");
    }
    return insert;
  }

  /** Whether the table that Spark is resolving may be a MERGE's. It errs only towards true. */
  public static boolean mayBeInMerge() {
    return SqlText.statement()
            .filter(text -> text.toUpperCase(Locale.ROOT).contains("MERGE"))
            .isPresent()
        || Caller.MERGE_INTO.isCalling();
  }

  /** Whether the write that Spark is planning comes from a MERGE. */
  public static boolean isMerge() {
    return SqlText.fragment()
        .map(text -> text.regionMatches(true, 0, "MERGE", 0, "MERGE".length()))
        .orElseGet(Caller.MERGE_INTO::isCalling);
  }

  /**
   * Whether the statement surely gives no value for the last of a table's {@code width} columns.
   */
  public boolean leavesOut(String last, int width) {
    if (partition.keySet().stream().anyMatch(last::equalsIgnoreCase)) {
      return false;
    }
    Optional<List<String>> names =
        columns.isEmpty() ? SqlText.rest().flatMap(InsertClause::outputOf) : Optional.of(columns);
    return names
        .filter(given -> given.size() < width && given.stream().noneMatch(last::equalsIgnoreCase))
        .isPresent();
  }

  /**
   * Analyses the query and runs nothing. Empty where it cannot stand alone, as in a statement of
   * several INSERTs.
   */
  private static Optional<List<String>> outputOf(String query) {
    SessionState session = SparkSession.active().sessionState();
    try {
      LogicalPlan parsed = session.sqlParser().parseQuery(query);
      return Optional.of(session.analyzer().execute(parsed))
          .filter(LogicalPlan::resolved)
          .map(plan -> List.of(plan.schema().fieldNames()));
    } catch (AnalysisException leftToSpark) {
      return Optional.empty();
    }
  }

  private static List<String> columnsOf(LogicalPlan insert) {
    return field(insert, scala.collection.Seq.class)
        .map(
            names ->
                ScalaCollections.toJava((scala.collection.Seq<?>) names).stream()
                    .map(String::valueOf)
                    .toList())
        .orElse(List.of());
  }

  private static Optional<InsertClause> parse(String head) {
    LogicalPlan insert;
    try {
      insert =
          SparkSession.active()
              .sessionState()
              .sqlParser()
              .parsePlan(COMPUTED_NAME.matcher(head).replaceFirst("$1t") + "\nSELECT 1");
    } catch (ParseException unusual) {
      return Optional.empty();
    }
    // Releases differ in the classes of an INSERT and of its target, but not in the types of their
    // fields.
    return field(insert, LogicalPlan.class)
        .flatMap(target -> field(target, CaseInsensitiveStringMap.class))
        .map(
            options ->
                new InsertClause(
                    OVERWRITE.matcher(head).lookingAt(),
                    partitionOf(insert),
                    columnsOf(insert),
                    withoutSparksOwn(options)));
  }

  private static Map<String, String> partitionOf(LogicalPlan insert) {
    Map<String, String> values = new LinkedHashMap<>();
    field(insert, scala.collection.Map.class)
        .ifPresent(
            clause ->
                ScalaCollections.toJava((scala.collection.Map<?, ?>) clause)
                    .forEach(
                        (key, value) -> {
                          if (value instanceof scala.Some<?> given
                              && given.get() instanceof String text) {
                            values.put((String) key, text);
                          }
                        }));
    return values;
  }

  private static Map<String, String> withoutSparksOwn(CaseInsensitiveStringMap options) {
    Map<String, String> given = new HashMap<>(options.asCaseSensitiveMap());
    given.remove("__required_write_privileges__");
    return given;
  }

  private static <T> Optional<T> field(LogicalPlan node, Class<T> type) {
    return IntStream.range(0, node.productArity())
        .mapToObj(node::productElement)
        .filter(type::isInstance)
        .map(type::cast)
        .findFirst();
  }
}
