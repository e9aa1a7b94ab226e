package io.maxcompute.connector.it.twins.generate;

import io.maxcompute.connector.it.twins.generate.Statement.Fact;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Builds a statement, and records how it changes the tables that the generator knows. */
public final class Draft {
  private final String kind;
  private final Map<Fact, String> facts = new EnumMap<>(Fact.class);
  private final List<String> maxCompute = new ArrayList<>();
  private final List<String> own = new ArrayList<>();
  private final List<String> service = new ArrayList<>();
  private Runnable effect = () -> {};

  Draft(String kind) {
    this.kind = kind;
  }

  public Statement statement() {
    return new Statement(kind, facts, maxCompute, own, service);
  }

  /** Tells the generator that the statement took effect on both twins. */
  public void succeeded() {
    effect.run();
  }

  Draft both(String command) {
    return maxCompute(command).own(command);
  }

  Draft maxCompute(String command) {
    maxCompute.add(Markup.forMaxCompute(command));
    return this;
  }

  Draft own(String command) {
    own.add(Markup.forOwn(command));
    return this;
  }

  Draft service(String command) {
    service.add(Markup.forMaxCompute(command));
    return this;
  }

  Draft fact(Fact fact, String value) {
    facts.put(fact, value);
    return this;
  }

  Draft writes(Table table) {
    if (table.kind() == Table.Kind.KEYED) {
      fact(Fact.KEY, String.join(",", table.fullKey().stream().map(Column::name).toList()));
    }
    return fact(Fact.WRITES, table.name());
  }

  Draft mayRefuse(Refusal refusal) {
    facts.merge(
        Fact.REFUSALS, refusal.name(), (all, one) -> all.contains(one) ? all : all + "," + one);
    return this;
  }

  Draft then(Runnable effect) {
    this.effect = effect;
    return this;
  }
}
