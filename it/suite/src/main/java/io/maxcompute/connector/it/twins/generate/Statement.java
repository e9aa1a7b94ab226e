package io.maxcompute.connector.it.twins.generate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * One step of a script: the commands for each twin, and the facts that the comparison needs.
 *
 * @param service what another client does to MaxCompute, in place of the connector
 */
public record Statement(
    String kind,
    Map<Fact, String> facts,
    List<String> maxCompute,
    List<String> own,
    List<String> service) {

  /** What a statement says about itself. */
  public enum Fact {
    /** The table that it creates or changes. */
    WRITES,
    /** The table that is gone afterwards. */
    DROPS,
    /** The columns of the written table's primary key. */
    KEY,
    /** Its rows replace the stored rows that have their keys. */
    UPSERTS,
    /** The rows that the own twin appends replace all of its earlier ones. */
    REPLACES,
    /** The column whose greatest value decides among its rows of one key. */
    SEQUENCE,
    /** Any this many of the own twin's rows are a right answer. */
    LIMIT,
    /** The refusals that it gives cause for. */
    REFUSALS
  }

  public Optional<String> fact(Fact fact) {
    return Optional.ofNullable(facts.get(fact));
  }

  public List<String> list(Fact fact) {
    return fact(fact).stream().flatMap(text -> Arrays.stream(text.split(","))).toList();
  }

  /** Whether it only prepares a session, or goes round the connector. */
  public boolean isSetup() {
    return !service.isEmpty() || kind.equals(Generator.OPENING);
  }

  public Statement map(UnaryOperator<String> change) {
    return new Statement(
        kind,
        facts,
        maxCompute.stream().map(change).toList(),
        own.stream().map(change).toList(),
        service.stream().map(change).toList());
  }

  /** The lines of a script's file. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>(List.of("statement:  " + kind));
    facts.forEach((fact, value) -> lines.add(line(fact.name().toLowerCase(Locale.ROOT), value)));
    if (maxCompute.equals(own)) {
      own.forEach(command -> lines.add(line("both", command)));
    } else {
      maxCompute.forEach(command -> lines.add(line("maxcompute", command)));
      own.forEach(command -> lines.add(line("own", command)));
    }
    service.forEach(command -> lines.add(line("service", command)));
    return lines;
  }

  /** Reads what {@link #lines} gave for some statements. */
  public static List<Statement> parse(List<String> lines) {
    List<Draft> drafts = new ArrayList<>();
    for (String line : lines) {
      String[] parts = line.strip().split(":\\s*", 2);
      if (parts.length < 2 || (drafts.isEmpty() && !parts[0].equals("statement"))) {
        throw new IllegalArgumentException("This line belongs to no statement: " + line);
      } else if (parts[0].equals("statement")) {
        drafts.add(new Draft(parts[1]));
        continue;
      }
      Draft draft = drafts.get(drafts.size() - 1);
      switch (parts[0]) {
        case "both" -> draft.both(parts[1]);
        case "maxcompute" -> draft.maxCompute(parts[1]);
        case "own" -> draft.own(parts[1]);
        case "service" -> draft.service(parts[1]);
        default -> draft.fact(Fact.valueOf(parts[0].toUpperCase(Locale.ROOT)), parts[1]);
      }
    }
    return drafts.stream().map(Draft::statement).toList();
  }

  private static String line(String label, String text) {
    return "  %-11s %s".formatted(label + ":", text.strip());
  }
}
