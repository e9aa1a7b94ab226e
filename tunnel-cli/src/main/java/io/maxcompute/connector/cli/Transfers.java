package io.maxcompute.connector.cli;

import io.maxcompute.connector.cli.download.Export;
import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Invocation;
import io.maxcompute.connector.cli.flags.TableArgument;
import io.maxcompute.connector.cli.flags.Verb;
import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.history.History;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.cli.run.Reporter;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.cli.run.Transfer;
import io.maxcompute.connector.cli.upload.Upload;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Starts and resumes transfers, and records how each run ends. */
final class Transfers {
  private static final String FLAG = "flag.";
  private static final String OPTION = "option.";
  private static final String ATTEMPT = "attempt";
  private static final String RESUMABLE = "resumable";

  private final Host host;
  private final History history;
  private final Invocation invocation;

  Transfers(Host host, History history, Invocation invocation) {
    this.host = host;
    this.history = history;
    this.invocation = invocation;
  }

  void start(Flags given) throws IOException {
    Verb verb = invocation.verb();
    // Fixed now, so that a resumed run reads times the same way on any machine.
    Flags flags = given.withDefault(Flag.TIME_ZONE, ZoneId.systemDefault().getId());
    List<String> arguments = invocation.arguments();
    if (verb == Verb.UNLOAD && flags.has(Flag.QUERY) == (arguments.size() == 2)) {
      throw new OptionException(
          "Give either a table, an instance or --query, and then a folder. See 'tunnel help unload'.");
    }
    String typedPath = arguments.get(verb.loads() ? 0 : arguments.size() - 1);
    String path =
        typedPath.matches("-|/dev/std(in|out)")
            ? Host.STANDARD_STREAM
            : host.path(typedPath).toString();
    String table = arguments.size() == 1 ? "" : arguments.get(verb.loads() ? 1 : 0);
    Settings settings = Account.settings(invocation, flags, Map.of(), host);
    Transfer transfer = transfer(verb, path, table, flags, settings);
    MaxCompute service = MaxCompute.connect(settings, host.cancelled());

    Map<String, String> description =
        new HashMap<>(
            Map.of(
                "verb",
                verb.toString(),
                "path",
                path,
                "table",
                table,
                "command",
                invocation.describe(),
                ATTEMPT,
                "0",
                RESUMABLE,
                String.valueOf(transfer.canResume())));
    flags.stored().forEach((key, value) -> description.put(FLAG + key, value));
    Account.storable(settings).forEach((key, value) -> description.put(OPTION + key, value));
    try (Session session = history.create(description)) {
      run(transfer, service, session, 0);
    }
  }

  void resume(Flags given) throws IOException {
    try (Session session = history.find(invocation.arguments().stream().findFirst())) {
      session.claim();
      host.println("start resume");
      host.println(session.id());
      Verb verb = Verb.named(session.get("verb"));
      Flags flags = Flags.restore(session.entries(FLAG));
      if (!Boolean.parseBoolean(session.get(RESUMABLE))) {
        throw new MaxComputeException(
            "Session "
                + session.id()
                + " cannot be resumed: it used a stream, or only checked its input (-s only). Run the command again.");
      }
      if (session.status().isComplete()) {
        host.err().println("Session " + session.id() + " is complete. Nothing is left to do.");
        host.err().println(verb.closingLine());
        return;
      }
      Settings settings = Account.settings(invocation, given, session.entries(OPTION), host);
      Transfer transfer =
          transfer(verb, session.get("path"), session.get("table"), flags, settings);
      MaxCompute service = MaxCompute.connect(settings, host.cancelled());
      long attempt = Long.parseLong(session.get(ATTEMPT)) + 1;
      session.set(Map.of(ATTEMPT, String.valueOf(attempt)));
      session.setStatus(Session.Status.RESUME);
      run(transfer, service, session, attempt);
    }
  }

  private Transfer transfer(Verb verb, String path, String table, Flags flags, Settings settings) {
    Path file = path.equals(Host.STANDARD_STREAM) ? null : host.path(path);
    return verb.loads()
        ? new Upload(verb, file, TableArgument.parse(table, settings), flags, host.err()::println)
        : new Export(
            verb, flags.has(Flag.QUERY) ? null : table, file, flags, settings, host.err()::println);
  }

  private void run(Transfer transfer, MaxCompute service, Session session, long attempt)
      throws IOException {
    try (Reporter reporter = new Reporter(host, session.log())) {
      Session.Status status;
      try {
        status =
            transfer.run(
                new Run(
                    host,
                    service,
                    session,
                    reporter,
                    attempt,
                    invocation.flags().isOn(Flag.FORCE)));
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        String message = Failures.describe(e) + nextStep(transfer, session, e);
        reporter.log(message);
        session.setStatus(Session.Status.FAILED);
        throw new MaxComputeException(message, e);
      }
      session.setStatus(status);
      reporter.say(Verb.named(session.get("verb")).closingLine());
    }
  }

  private String nextStep(Transfer transfer, Session session, Throwable failure) {
    String resume =
        "'tunnel resume "
            + session.id()
            + invocation.flags().find(Flag.SESSION_DIR).map(folder -> " -sd " + folder).orElse("");
    if (failure instanceof BadInputException) {
      return Failures.otherFormat(session.get("path")) + "\nNothing was committed.";
    }
    // Resuming cannot mend a name.
    if (failure instanceof ServiceException refusal
        && refusal.hasCode("NoSuchTable", "NoSuchProject")) {
      return "";
    }
    if (!transfer.canResume()
        || !(failure instanceof ServiceException
            || failure instanceof OutcomeUnknownException
            || host.cancelled().getAsBoolean())) {
      return "";
    }
    return "\n"
        + resume
        + "' goes on from here"
        + (transfer instanceof Export
            ? ", or with --force from the start."
            : ", and commits nothing twice.");
  }
}
