package io.maxcompute.connector.it.twins;

import io.maxcompute.connector.examples.launcher.Engine;
import io.maxcompute.connector.it.driver.SqlDriver;
import io.maxcompute.connector.it.twins.Outcome.Verdict;
import io.maxcompute.connector.it.twins.generate.Draft;
import io.maxcompute.connector.it.twins.generate.Generator;
import io.maxcompute.connector.it.twins.generate.Statement;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the scripts of consecutive seeds on one engine line. */
public final class ScriptRunner {
  /** Beside these, a script has the few statements that set it up. */
  private static final int SCRIPT_LENGTH = 30;

  /** A script often waits for a job or for a poll, so several share the cores. */
  private static final int SCRIPTS_AT_ONCE = 3;

  private static final int LONGEST_DETAIL = 1500;

  private final Engine engine;
  private final SqlDriver driver;
  private final Summary summary = new Summary();
  private Consumer<String> log = line -> {};
  private boolean usesStorageApi;
  private boolean keepsGoing;
  private boolean shrinks = true;

  public ScriptRunner(Engine engine, SqlDriver driver) {
    this.engine = engine;
    this.driver = driver;
  }

  /** Tells of each difference, and of each statement that both twins reject, as it is found. */
  ScriptRunner log(Consumer<String> lines) {
    log = lines;
    return this;
  }

  ScriptRunner keepGoing(boolean afterDifference) {
    keepsGoing = afterDifference;
    return this;
  }

  ScriptRunner storageApi(boolean used) {
    usesStorageApi = used;
    return this;
  }

  ScriptRunner shrink(boolean scripts) {
    shrinks = scripts;
    return this;
  }

  /** Starts scripts until this many statements have given the same on both twins. */
  public Summary run(long firstSeed, int statements) {
    AtomicLong seeds = new AtomicLong(firstSeed);
    AtomicLong promised = new AtomicLong();
    Runnable worker =
        () -> {
          while (keepsGoing || summary.differences().isEmpty()) {
            if (summary.count(Verdict.REJECTED) > 20 + summary.count(Verdict.SAME)) {
              throw new IllegalStateException("Both twins reject most statements on " + engine);
            }
            if (promised.getAndUpdate(n -> n < statements ? n + SCRIPT_LENGTH : n) >= statements) {
              return;
            }
            long seed = seeds.getAndIncrement();
            promised.addAndGet(play(seed) - SCRIPT_LENGTH);
            log.accept(
                "Seed %d is done, and %d statements were the same so far."
                    .formatted(seed, summary.count(Verdict.SAME)));
          }
        };
    ExecutorService pool = Executors.newFixedThreadPool(SCRIPTS_AT_ONCE);
    try {
      Stream.generate(() -> CompletableFuture.runAsync(worker, pool))
          .limit(SCRIPTS_AT_ONCE)
          .toList()
          .forEach(CompletableFuture::join);
    } finally {
      pool.shutdown();
    }
    log.accept("%s ran the seeds %d to %d.".formatted(engine, firstSeed, seeds.get() - 1));
    return summary;
  }

  /** Returns the first difference, or else how the last statement ended. */
  Outcome replay(List<Statement> script) {
    Outcome outcome = Outcome.SAME;
    try (TwinSessions twins = new TwinSessions(engine, driver)) {
      for (Statement statement : script) {
        outcome = twins.run(statement);
        if (outcome.verdict().isDifference() || twins.isBroken()) {
          break;
        }
      }
    }
    return outcome;
  }

  /** Returns how many statements gave the same. */
  private int play(long seed) {
    Generator generator = new Generator(engine, seed);
    if (usesStorageApi) {
      generator.readThroughTheStorageApi();
    }
    List<Statement> script = new ArrayList<>();
    int same = 0;
    try (TwinSessions twins = new TwinSessions(engine, driver)) {
      while (same < SCRIPT_LENGTH && !twins.isBroken()) {
        if (script.size() > 4 * SCRIPT_LENGTH) {
          throw new IllegalStateException("Most statements are refused or rejected");
        }
        Draft draft = generator.next();
        Statement statement = draft.statement();
        script.add(statement);
        Outcome outcome = twins.run(statement);
        summary.add(statement, outcome);
        if (outcome.verdict() == Verdict.SAME) {
          draft.succeeded();
          same += statement.isSetup() ? 0 : 1;
        } else if (outcome.verdict() == Verdict.REJECTED) {
          log.accept(
              "Both twins reject this in seed %d: %s%n%s"
                  .formatted(
                      seed, brief(outcome), new ScriptFile(engine, List.of(statement)).text()));
        } else if (outcome.verdict().isDifference()) {
          report(seed, script, outcome);
          break;
        }
      }
    } catch (RuntimeException e) {
      Path file = save(seed, new ScriptFile(engine, script).text());
      throw new IllegalStateException("Cannot finish seed %d. See %s".formatted(seed, file), e);
    }
    return same;
  }

  private void report(long seed, List<Statement> script, Outcome found) {
    List<Statement> shrunk =
        shrinks ? Shrinker.shrink(script, shorter -> repeats(shorter, found)) : script;
    Outcome outcome = shrinks ? replay(shrunk) : found;
    String heading =
        "Seed %d on %s: %s: %s".formatted(seed, engine, outcome.verdict(), brief(outcome));
    if (outcome.verdict() != found.verdict()) {
      heading = "Seed %d on %s, which does not repeat: %s".formatted(seed, engine, brief(found));
    }
    String text = new ScriptFile(engine, shrunk).text();
    Path file = save(seed, "# " + heading.replace("\n", "\n# ") + "\n" + text);
    String report =
        "%s%n%sRun it again with: it/twins --replay %s%n"
            .formatted(
                heading,
                shrinks
                    ? text
                    : new ScriptFile(engine, script.subList(script.size() - 1, script.size()))
                        .text(),
                file);
    summary.addDifference(report);
    log.accept(report);
  }

  /** Whether all goes well until the last statement, and that one differs in the same way. */
  private boolean repeats(List<Statement> script, Outcome found) {
    try (TwinSessions twins = new TwinSessions(engine, driver)) {
      for (Statement statement : script.subList(0, script.size() - 1)) {
        Verdict verdict = twins.run(statement).verdict();
        if (verdict != Verdict.SAME && verdict != Verdict.REFUSED) {
          return false;
        }
      }
      return twins.run(script.get(script.size() - 1)).isLike(found);
    } catch (RuntimeException broken) {
      // What was left out may be a column or a table that another client's statement needs.
      return false;
    }
  }

  private Path save(long seed, String text) {
    Path file = Engine.root().resolve("target/twins/%s-%d.txt".formatted(engine, seed));
    try {
      Files.createDirectories(file.getParent());
      return Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** An engine wraps an error many times, so the last causes tell the most. */
  private static String brief(Outcome outcome) {
    List<String> causes =
        List.of(outcome.detail().replaceAll("\n\tat .*", "").split("\nCaused by: "));
    String detail =
        String.join("\nCaused by: ", causes.subList(Math.max(0, causes.size() - 2), causes.size()));
    int half = LONGEST_DETAIL / 2;
    return detail.length() <= LONGEST_DETAIL
        ? detail
        : detail.substring(0, half) + " ... " + detail.substring(detail.length() - half);
  }
}
