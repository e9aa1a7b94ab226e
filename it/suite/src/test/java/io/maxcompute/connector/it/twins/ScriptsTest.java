package io.maxcompute.connector.it.twins;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.twins.generate.Draft;
import io.maxcompute.connector.it.twins.generate.Generator;
import io.maxcompute.connector.it.twins.generate.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ScriptsTest {
  @ParameterizedTest
  @EnumSource
  void aSeedFixesAScriptThatSurvivesItsFile(Engine engine) {
    for (long seed = 0; seed < 20; seed++) {
      String text = generated(engine, seed);

      assertThat(generated(engine, seed)).isEqualTo(text);
      assertThat(generated(engine, seed + 1)).isNotEqualTo(text);
      assertThat(ScriptFile.parse(text).text()).isEqualTo(text).doesNotContain("«", "⟦");
    }
  }

  @ParameterizedTest
  @EnumSource
  void oldVersionsGetTheirShareOfTheStatements(Engine engine) {
    List<String> kinds =
        LongStream.range(0, 40)
            .boxed()
            .flatMap(seed -> script(engine, seed).stream())
            .map(Statement::kind)
            .toList();
    assertThat(Collections.frequency(kinds, "old version"))
        .isBetween(kinds.size() / 100, kinds.size() / 10);
  }

  @Test
  void shrinkingKeepsOnlyWhatTheFailureNeeds() {
    String script =
        """
        engine: spark-4
        statement: open
        statement: first
        both: INSERT INTO t VALUES (1)⟦a§, (2)⟧⟦b§, (3)⟧
        statement: second
        both: INSERT INTO u VALUES (4)
        statement: last
        both: SELECT * FROM t⟦c§ WHERE (x⟦d§ OR y⟧)⟧
        """;

    List<Statement> shrunk =
        Shrinker.shrink(
            ScriptFile.parse(script).statements(),
            shorter -> text(shorter).contains("(3)") && text(shorter).contains("WHERE"));

    assertThat(shrunk.stream().flatMap(statement -> statement.own().stream()))
        .containsExactly("INSERT INTO t VALUES (1), (3)", "SELECT * FROM t WHERE (x)");
  }

  private static String generated(Engine engine, long seed) {
    return new ScriptFile(engine, script(engine, seed)).text();
  }

  private static List<Statement> script(Engine engine, long seed) {
    Generator generator = new Generator(engine, seed);
    List<Statement> script = new ArrayList<>();
    while (script.size() < 40) {
      Draft draft = generator.next();
      script.add(draft.statement());
      draft.succeeded();
    }
    return script;
  }

  private static String text(List<Statement> script) {
    return new ScriptFile(Engine.SPARK_4, script).text();
  }
}
