package io.maxcompute.connector.flink.table;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.table.TableId;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * Refuses lookups that Flink would plan wrongly because of something else in their statement. Flink
 * plans a statement on one thread, and shows each lookup to its source before it merges any.
 */
public final class StatementLookups {
  /** Flink sets this for as long as it plans a statement. */
  private static final ConfigOption<Long> STATEMENT_START =
      ConfigOptions.key("__table.query-start.epoch-time__").longType().noDefaultValue();

  private static final ThreadLocal<StatementLookups> CURRENT =
      ThreadLocal.withInitial(StatementLookups::new);

  private record MaxPtCall(long millis, @Nullable String value) {}

  private final Map<TableId, MaxPtCall> maxPtCalls = new HashMap<>();
  private final Map<ObjectIdentifier, Map<String, String>> hints = new HashMap<>();
  private long start;

  private StatementLookups() {}

  /** The planner replaces the call with its value, which a source cannot tell from a literal. */
  public static void noteMaxPt(TableId table, @Nullable String value) {
    CURRENT.get().maxPtCalls.put(table, new MaxPtCall(System.currentTimeMillis(), value));
  }

  /** {@code keyLiterals} are the values in the lookup's conditions on partition keys. */
  static void check(TableOptions options, @Nullable TableId table, Set<String> keyLiterals) {
    options
        .session
        .getOptional(STATEMENT_START)
        .ifPresent(
            start -> {
              StatementLookups lookups = CURRENT.get();
              lookups.moveTo(start);
              lookups.checkHints(options);
              if (!options.isBatch()) {
                lookups.checkMaxPt(options.name, table, keyLiterals);
              }
            });
  }

  private void moveTo(long statementStart) {
    if (start != statementStart) {
      start = statementStart;
      hints.clear();
      maxPtCalls.values().removeIf(call -> call.millis() < statementStart);
    }
  }

  private void checkHints(TableOptions options) {
    if (!hints.computeIfAbsent(options.name, name -> options.hinted).equals(options.hinted)) {
      throw new OptionException(
          ("Cannot look up in %s with different hints in one statement: Flink may take the lookups"
                  + " for one. Put the partition key in the ON clause, or declare a temporary table"
                  + " for each.")
              .formatted(options.name.asSummaryString()));
    }
  }

  private void checkMaxPt(ObjectIdentifier name, @Nullable TableId table, Set<String> literals) {
    maxPtCalls.forEach(
        (argument, call) -> {
          if (Objects.equals(argument, table)
              || (call.value() != null && literals.contains(call.value()))) {
            throw new OptionException(
                ("Cannot use max_pt('%s') with a stream's lookup in %s: Flink evaluates it once, so"
                        + " it would never advance. Give the table the option"
                        + " 'partition' = 'max_pt()', which each reload evaluates.")
                    .formatted(argument, name.asSummaryString()));
          }
        });
  }
}
