package io.maxcompute.connector.it.driver;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * A session of an engine that outlives a call. Beside SQL, every engine takes these commands:
 *
 * <ul>
 *   <li>{@code .set KEY=VALUE} changes the engine's settings.
 *   <li>{@code .using KEY=VALUE} changes them until the end of the call.
 *   <li>{@code .stored table=T} gives the rows of one of the engine's own tables.
 *   <li>{@code .retain table=T | 0 2} leaves in it only those of the rows that were last given.
 * </ul>
 */
public abstract class Session implements AutoCloseable {
  /** Flink's planner works only in the thread that made it. */
  private final ExecutorService thread = Executors.newSingleThreadExecutor();

  /** Returns what the last command gave. */
  public final Result run(List<String> lines) {
    return CompletableFuture.supplyAsync(() -> runAll(lines), thread).join();
  }

  @Override
  public final void close() {
    thread.shutdown();
  }

  private Result runAll(List<String> lines) {
    Map<String, @Nullable String> before = new HashMap<>();
    try {
      Result result = Result.NONE;
      for (String line : lines) {
        Command command = Command.parse(line);
        if (command.verb().equals("using")) {
          command.arguments().forEach((key, value) -> before.put(key, set(key, value)));
        } else if (command.verb().equals("set")) {
          command.arguments().forEach(this::set);
        } else {
          result = run(command);
        }
      }
      return result;
    } finally {
      before.forEach(this::set);
    }
  }

  protected abstract Result run(Command command);

  /** Returns the earlier value. Null stands for a key that is not set. */
  protected abstract @Nullable String set(String key, @Nullable String value);

  /** The positions that a {@code .retain} lists. */
  protected static List<Integer> positions(Command retain) {
    return Arrays.stream(retain.text().split(" "))
        .filter(word -> !word.isEmpty())
        .map(Integer::valueOf)
        .toList();
  }
}
