package io.maxcompute.connector.it.twins;

import static java.util.stream.Collectors.joining;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.examples.launcher.Launcher;
import io.maxcompute.connector.it.driver.Command;
import io.maxcompute.connector.it.driver.Result;
import io.maxcompute.connector.it.driver.SqlDriver;
import io.maxcompute.connector.it.remote.RemoteFailure;
import io.maxcompute.connector.it.twins.Outcome.Verdict;
import io.maxcompute.connector.it.twins.generate.Markup;
import io.maxcompute.connector.it.twins.generate.Refusal;
import io.maxcompute.connector.it.twins.generate.Statement;
import io.maxcompute.connector.it.twins.generate.Statement.Fact;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Two sessions of one engine that run the same script: one on MaxCompute, and one on the engine's
 * own tables.
 */
final class TwinSessions implements AutoCloseable {
  private final Engine engine;
  private final SqlDriver driver;
  private final String id = "twins_" + UUID.randomUUID().toString().replace("-", "");
  private final String maxComputeSession = id + "_maxcompute";
  private final Path folder = Engine.root().resolve("target/runs").resolve(id);
  private final Service service = new Service();

  /** What the own twin's tables hold. */
  private final Map<String, Result> expected = new TreeMap<>();

  private int folders;
  private boolean broken;

  TwinSessions(Engine engine, SqlDriver driver) {
    this.engine = engine;
    this.driver = driver;
  }

  /** Whether a failure may have left the own twin half changed, so that the script must end. */
  boolean isBroken() {
    return broken;
  }

  Outcome run(Statement marked) {
    Statement statement = marked.map(this::resolve);
    service.letTimePass();
    Result actual;
    try {
      actual = driver.run(maxComputeSession, statement.maxCompute());
    } catch (RemoteFailure failure) {
      return failed(statement, message(failure));
    }
    Result own;
    try {
      own = driver.run(id, statement.own());
    } catch (RemoteFailure failure) {
      broken = true;
      Verdict verdict = statement.service().isEmpty() ? Verdict.ONLY_OWN_FAILED : Verdict.REJECTED;
      return new Outcome(verdict, message(failure));
    }
    Optional<String> difference =
        statement.fact(Fact.LIMIT).isPresent()
            ? Rows.difference(
                actual, own, Integer.parseInt(statement.fact(Fact.LIMIT).orElseThrow()))
            : Rows.difference(actual, own);
    if (difference.isPresent()) {
      return new Outcome(Verdict.OTHER_RESULT, difference.get());
    }
    statement.fact(Fact.DROPS).ifPresent(expected::remove);
    return statement
        .fact(Fact.WRITES)
        .flatMap(table -> written(statement, table))
        .or(() -> service.difference(expected))
        .map(text -> new Outcome(Verdict.OTHER_ROWS_STORED, text))
        .orElse(Outcome.SAME);
  }

  private Outcome failed(Statement statement, String error) {
    Optional<Refusal> refusal =
        Arrays.stream(Refusal.values())
            .filter(each -> each.explains(statement, error, this::hasNoRows))
            .findFirst();
    if (refusal.equals(Optional.of(Refusal.SHARED_KEY)) && !modelSharesAKey(statement)) {
      return new Outcome(Verdict.ONLY_MAXCOMPUTE_FAILED, error);
    }
    if (refusal.isEmpty()) {
      try {
        driver.run(id, statement.own());
        return new Outcome(Verdict.ONLY_MAXCOMPUTE_FAILED, error);
      } catch (RemoteFailure alsoFailed) {
        // The engines' own tables are not atomic.
        broken = statement.fact(Fact.WRITES).isPresent();
      }
    }
    service.awaitCleanUp();
    return service
        .difference(expected)
        .map(change -> new Outcome(Verdict.FAILED_WITH_A_CHANGE, error + "\nYet " + change))
        .or(() -> refusal.map(reason -> new Outcome(Verdict.REFUSED, reason.name())))
        .orElse(new Outcome(Verdict.REJECTED, error));
  }

  /** Tries the change on the own twin, and takes it back. */
  private boolean modelSharesAKey(Statement statement) {
    String table = statement.fact(Fact.WRITES).orElseThrow();
    driver.run(id, statement.own());
    ChangedRows model =
        new ChangedRows(
            expected.getOrDefault(table, Result.NONE),
            driver.run(id, List.of(".stored table=" + table)));
    retain(table, model.oldPositions);
    return model.sharedKey(statement.list(Fact.KEY)).isPresent();
  }

  private void retain(String table, List<Integer> positions) {
    String listed = positions.stream().map(String::valueOf).collect(joining(" "));
    driver.run(id, List.of(".retain table=%s | %s".formatted(table, listed)));
  }

  private boolean hasNoRows(String table, String partition) {
    Map<String, String> values = Command.parsePairs(partition.replace(',', ';'));
    Result rows = expected.get(table);
    return rows != null && !Rows.anyHas(rows, values);
  }

  /** Brings {@link #expected} up to date. Returns why the write should not have succeeded. */
  private Optional<String> written(Statement statement, String table) {
    Result before = expected.getOrDefault(table, Result.NONE);
    Result after = driver.run(id, List.of(".stored table=" + table));
    if (statement.fact(Fact.REPLACES).isPresent()) {
      ChangedRows model = new ChangedRows(before, after);
      retain(table, model.newPositions);
      expected.put(table, model.after());
      return model
          .sharedKey(statement.list(Fact.KEY))
          .map(key -> "two rows should have failed for their key " + key);
    }
    boolean keyed = statement.fact(Fact.KEY).isPresent();
    for (String line : statement.service()) {
      Command command = Command.parse(line);
      if (command.verb().equals(Command.SQL)) {
        service.sql(line);
      } else {
        service.load(
            table,
            new Result(after.columns(), Rows.minus(after.rows(), before.rows())),
            Integer.parseInt(command.argument("partitionKeys")),
            Boolean.parseBoolean(command.argument("zeros")),
            keyed);
      }
    }
    expected.put(table, after);
    if (!keyed) {
      return Optional.empty();
    }
    KeyedRows map = new KeyedRows(statement, before, after);
    List<Integer> survivors = map.survivors(Rows.texts(service.rows(table, after).rows()));
    if (survivors.size() < after.rows().size()) {
      retain(table, survivors);
      expected.put(
          table, new Result(after.columns(), survivors.stream().map(after.rows()::get).toList()));
    }
    // In Flink the last row of a key wins, and a query does not say which that is.
    return map.ambiguousKey()
        .filter(key -> engine.isSpark() && !statement.isSetup())
        .map(key -> "one of several different rows was picked for the key " + key);
  }

  private String resolve(String command) {
    String text =
        Markup.without(command, tag -> false)
            .replace("{endpoint}", service.endpoint())
            .replace("{database}", id);
    if (!text.contains("{folder}")) {
      return text;
    }
    try {
      Path made = Files.createDirectories(folder.resolve(Integer.toString(++folders)));
      return text.replace("{folder}", made.toString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String message(RemoteFailure failure) {
    return String.valueOf(failure.getMessage());
  }

  @Override
  public void close() {
    service.close();
    driver.endSession(id);
    driver.endSession(maxComputeSession);
    try {
      Launcher.delete(folder);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
