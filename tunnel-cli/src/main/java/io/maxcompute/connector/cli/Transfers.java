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
import io.maxcompute.connector.common.config.Option;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.MaxCompute;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Starts and resumes transfers, and records how each run ends. */
final class Transfers {
  private static final String ATTEMPT = "attempt";

  private final Host host;
  private final History history;
  private final Invocation invocation;
  private final Flags given;

  /** {@code given} are the invocation's flags with the config file's defaults. */
  Transfers(Host host, History history, Invocation invocation, Flags given) {
    this.host = host;
    this.history = history;
    this.invocation = invocation;
    this.given = given;
  }

  void start() throws IOException {
    Verb verb = invocation.verb();
    // Fixed now, so that a resumed run reads times the same way on any machine.
    Flags flags = given.withDefault(Flag.TIME_ZONE, ZoneId.systemDefault().getId());
    List<String> arguments = invocation.arguments();
    if (verb == Verb.UNLOAD && !flags.has(Flag.QUERY) && arguments.size() == 1) {
      throw new OptionException(
          "Give either a table, an instance or --query, and then a folder. See 'tunnel help unload'.");
    }
    String typedPath = arguments.get(verb.loads() ? 0 : arguments.size() - 1);
    String path =
        Invocation.isStandardStream(typedPath)
            ? Host.STANDARD_STREAM
            : host.path(typedPath).toString();
    String table = arguments.size() == 1 ? "" : arguments.get(verb.loads() ? 1 : 0);
    Settings settings = Account.settings(invocation, flags, Map.of(), host);
    Transfer transfer = transfer(verb, path, table, flags, settings);
    MaxCompute service = MaxCompute.connect(settings, host.cancelled());

    Map<String, String> entries =
        new TransferSpec(
                verb,
                path,
                table,
                invocation.describe(),
                transfer.canResume(),
                flags,
                Account.storable(settings))
            .entries();
    entries.put(ATTEMPT, "0");
    try (Session session = history.create(entries)) {
      run(transfer, service, session, 0);
    }
  }

  void resume() throws IOException {
    Optional<String> id = invocation.arguments().stream().findFirst();
    try (Session session =
        id.isPresent() ? history.find(id) : ResumeChoice.choose(history, host.err()::println)) {
      session.claim();
      host.println("start resume");
      host.println(session.id());
      TransferSpec asked = TransferSpec.of(session);
      if (!asked.resumable()) {
        throw new MaxComputeException(
            "Session %s cannot be resumed: it used a stream, or only checked its input (-s only). Run the command again."
                .formatted(session.id()));
      }
      if (session.status().isComplete()) {
        host.err().println("Session " + session.id() + " is complete. Nothing is left to do.");
        host.err().println(asked.verb().closingLine());
        return;
      }
      Settings settings = Account.settings(invocation, given, asked.options(), host);
      checkSamePlace(asked, settings);
      Transfer transfer =
          transfer(asked.verb(), asked.path(), asked.table(), asked.flags(), settings);
      MaxCompute service = MaxCompute.connect(settings, host.cancelled());
      long attempt = Long.parseLong(session.get(ATTEMPT)) + 1;
      session.set(Map.of(ATTEMPT, String.valueOf(attempt)));
      session.setStatus(Session.Status.RESUME);
      run(transfer, service, session, attempt);
    }
  }

  /**
   * Refuses another project or schema, because the stored blocks and plan belong to the original
   * table.
   */
  private static void checkSamePlace(TransferSpec asked, Settings settings) {
    for (Option<String> option : List.of(Options.PROJECT, Options.SCHEMA)) {
      String before = asked.options().getOrDefault(option.key(), "").strip();
      String now = settings.find(option).orElse("");
      if (!before.equalsIgnoreCase(now)) {
        throw new OptionException(
            "Cannot resume in the %s '%s': the transfer began in '%s'. Leave that setting out, or run the command again."
                .formatted(option.key(), now, before));
      }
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
                new Run(host, service, session, reporter, attempt, given.isOn(Flag.FORCE)));
      } catch (IOException | RuntimeException | OutOfMemoryError e) {
        String message = Failures.describe(e) + nextStep(transfer, session, e);
        reporter.log(message);
        // A transfer whose rows are all published records that before it throws.
        if (!session.status().isComplete()) {
          record(session, Session.Status.FAILED, reporter);
        }
        throw new MaxComputeException(message, e);
      }
      record(session, status, reporter);
      reporter.say(Verb.named(session.get("verb")).closingLine());
    }
  }

  /** A full disk must not hide the outcome. If it is not recorded, resume asks the service. */
  private static void record(Session session, Session.Status status, Reporter reporter) {
    try {
      session.setStatus(status);
    } catch (IOException e) {
      reporter.say("Cannot record the outcome of session %s: %s.".formatted(session.id(), e));
    }
  }

  private String nextStep(Transfer transfer, Session session, Throwable failure) {
    String resume =
        "'tunnel resume "
            + session.id()
            + invocation.flags().find(Flag.SESSION_DIR).map(folder -> " -sd " + folder).orElse("");
    if (failure instanceof BadInputException) {
      return Failures.formatHint(session.get("path")) + "\nNothing was committed.";
    }
    // A resume cannot fix a wrong name.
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
    if (failure instanceof OutcomeUnknownException) {
      return "\n" + resume + "' asks the service again, and commits nothing twice.";
    }
    return transfer instanceof Export
        ? "\n%s' goes on from here, or with --force from the start.".formatted(resume)
        : "\n%s' goes on from here, and commits nothing twice.".formatted(resume);
  }
}
