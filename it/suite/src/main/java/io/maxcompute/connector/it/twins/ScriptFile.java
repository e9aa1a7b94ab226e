package io.maxcompute.connector.it.twins;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.twins.generate.Markup;
import io.maxcompute.connector.it.twins.generate.Statement;
import java.util.ArrayList;
import java.util.List;

/** A script as text that can be read, edited and run again. Lines that start with # are notes. */
record ScriptFile(Engine engine, List<Statement> statements) {
  private static final String ENGINE = "engine:";

  static ScriptFile parse(String text) {
    List<String> lines =
        text.lines().filter(line -> !line.isBlank() && !line.strip().startsWith("#")).toList();
    if (lines.isEmpty() || !lines.get(0).startsWith(ENGINE)) {
      throw new IllegalArgumentException("A script starts with a line such as 'engine: spark-4'.");
    }
    return new ScriptFile(
        Engine.named(lines.get(0).substring(ENGINE.length()).strip()),
        Statement.parse(lines.subList(1, lines.size())));
  }

  String text() {
    List<String> lines = new ArrayList<>(List.of(ENGINE + " " + engine));
    statements.forEach(statement -> lines.addAll(statement.lines()));
    return Markup.without(String.join("\n", lines), tag -> false) + "\n";
  }
}
