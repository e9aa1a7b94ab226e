package io.maxcompute.connector.cli;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.FlagRules;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Help;
import io.maxcompute.connector.cli.flags.Invocation;
import io.maxcompute.connector.cli.flags.Script;
import io.maxcompute.connector.cli.flags.Verb;
import io.maxcompute.connector.cli.history.History;
import io.maxcompute.connector.cli.run.Host;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/** The {@code tunnel} command. */
public final class Main {
  private static final String FAILED = "FAILED: error occurred while running tunnel command";
  private static final long CLEAN_UP_SECONDS = 10;
  private static final int NOT_ENDED = -1;

  private Main() {}

  public static void main(String[] args) {
    AtomicBoolean cancelled = new AtomicBoolean();
    CompletableFuture<Integer> exit = new CompletableFuture<>();
    // Ctrl-C leaves a moment to stop any SQL and to record how far the transfer got.
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  cancelled.set(true);
                  if (exit.completeOnTimeout(NOT_ENDED, CLEAN_UP_SECONDS, TimeUnit.SECONDS).join()
                      == NOT_ENDED) {
                    System.err.println(
                        "Stopped before the transfer could end. If it had begun to commit, its rows may still be published. Check the table, or for an upload of files let 'tunnel resume' find out.");
                  }
                }));
    boolean terminal =
        Boolean.parseBoolean(
            System.getProperty("tunnel.terminal", String.valueOf(System.console() != null)));
    // Unlike System.out, this stream reports a full disk and a closed pipe.
    OutputStream out = new FileOutputStream(FileDescriptor.out);
    exit.complete(
        run(
            List.of(args),
            new Host(
                System.in,
                out,
                System.err,
                Path.of("").toAbsolutePath(),
                System.getenv(),
                terminal,
                cancelled::get)));
    if (!cancelled.get()) {
      System.exit(exit.join());
    }
  }

  /** Returns the exit code. */
  static int run(List<String> words, Host host) {
    try {
      // A mistake in a script's last command is found before its first has run.
      for (Invocation invocation :
          Script.commands(words, host::path, host.environment()).stream()
              .map(Invocation::parse)
              .toList()) {
        run(invocation, host);
      }
      return 0;
    } catch (IOException | RuntimeException e) {
      host.err().println(FAILED);
      host.err().println(Failures.describe(e));
      return 1;
    }
  }

  private static void run(Invocation invocation, Host host) throws IOException {
    Flags flags =
        new FlagRules(invocation, host::path).resolve(Account.config(invocation.flags(), host));
    Path root =
        flags
            .find(Flag.SESSION_DIR)
            .map(host::path)
            .orElseGet(() -> host.home().resolve(".maxcompute").resolve("tunnel"));
    History history = new History(root, host.err()::println);
    switch (invocation.verb()) {
      case UPLOAD, UPSERT, DOWNLOAD, UNLOAD ->
          new Transfers(host, history, invocation, flags).start();
      case RESUME -> new Transfers(host, history, invocation, flags).resume();
      case SHOW -> HistoryCommands.show(invocation, flags, history, host);
      case PURGE -> HistoryCommands.purge(invocation, history, host);
      case HELP ->
          host.println(
              invocation.arguments().stream()
                  .findFirst()
                  .map(Verb::named)
                  .map(Help::of)
                  .orElseGet(Help::overview)
                  .stripTrailing());
    }
  }
}
