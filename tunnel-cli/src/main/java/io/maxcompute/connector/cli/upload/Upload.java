package io.maxcompute.connector.cli.upload;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.TableArgument;
import io.maxcompute.connector.cli.flags.Verb;
import io.maxcompute.connector.cli.format.Dialect;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.cli.run.Progress;
import io.maxcompute.connector.cli.run.Reporter;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.cli.run.Transfer;
import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.commit.NotPublishedException;
import io.maxcompute.connector.common.commit.PublishedException;
import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.upsert.UpsertSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The upload and upsert commands. */
public final class Upload implements Transfer {
  private static final String FINGERPRINTS = "inputs";
  private static final String COLUMNS = "columns";

  private final Verb verb;
  private final @Nullable Path path;
  private final TableArgument target;
  private final LoadOptions options;

  /** {@code path} is null for standard input. */
  public Upload(
      Verb verb, @Nullable Path path, TableArgument target, Flags flags, Consumer<String> notices) {
    this.verb = verb;
    this.path = path;
    this.target = target;
    options = LoadOptions.of(flags, verb, notices);
  }

  @Override
  public Session.Status run(Run run) throws IOException {
    run.reporter().say("Upload session: " + run.session().id());
    run.reporter().say("Start " + verb + ":" + (path == null ? Host.STANDARD_STREAM : path));
    if (run.attempt() == 0 && path != null && !Files.exists(path)) {
      // This is checked before the table, because the user may have swapped the arguments.
      throw new NoSuchFileException(path.toString());
    }
    boolean mayHavePublished = new UploadState(run.session()).mayHavePublished();
    try {
      WriteSpec spec = spec(run.service());
      return load(
          run.with(run.service().settings().forOperation(FrontEnd.COMMAND, spec.operation(false))),
          spec);
    } catch (OutcomeUnknownException | PublishedException e) {
      throw e;
    } catch (MaxComputeException e) {
      throw mayHavePublished ? afterEarlierCommit(e) : e;
    }
  }

  @Override
  public boolean canResume() {
    return Inputs.canReread(path) && options.scan() != LoadOptions.Scan.ONLY;
  }

  /** This run published nothing, but the commit of an earlier run may have succeeded. */
  private static OutcomeUnknownException afterEarlierCommit(MaxComputeException failure) {
    Throwable cause =
        failure instanceof NotPublishedException
            ? Objects.requireNonNull(failure.getCause())
            : failure;
    return new OutcomeUnknownException(
        "An earlier run began to commit, and may have published rows: outcome unknown. This run failed as follows. "
            + cause.getMessage(),
        failure);
  }

  private WriteSpec spec(MaxCompute service) {
    TableInfo table = service.tables().describe(target.table());
    // The overwrite is dynamic, so it keeps the partitions that get no record.
    WriteMode mode = options.overwrites() ? WriteMode.OVERWRITE_DYNAMIC : WriteMode.APPEND;
    try {
      return WriteSpec.of(service.settings(), table, target.partition(), mode)
          .withNullPartition(service.settings());
    } catch (MaxComputeException e) {
      throw table.kind() == TableInfo.Kind.CLUSTERED && !options.overwrites()
          ? new MaxComputeException(
              e.getMessage() + " To overwrite, give 'upload' the flag -ow true.", e)
          : e;
    }
  }

  private Session.Status load(Run run, WriteSpec spec) throws IOException {
    Upsert upsert =
        verb == Verb.UPSERT || UpsertSpec.appliesTo(spec)
            ? new Upsert(run, UpsertSpec.of(spec).orderedBy(run.service().settings()))
            : null;
    BlockUpload blocks = new BlockUpload(run, spec);
    if (blocks.recoverCommit() || (upsert != null && upsert.recoverCommit())) {
      return committedEarlier(run);
    }
    if (run.session().find(COLUMNS).isEmpty()) {
      run.session().set(Map.of(COLUMNS, Columns.describe(spec.table().allColumns())));
    }
    LoadContext load =
        new LoadContext(
            run, options, Inputs.list(path, options.filter(), run.reporter()::say), spec);
    if (spec.dynamicColumns().isEmpty()) {
      load.checkPartitions(List.of(spec.fixed()));
    }
    load.checkFolders();
    checkUnchanged(load, blocks);
    announce(load);
    if (options.scan() == LoadOptions.Scan.ONLY) {
      return finish(new InputScan(load, true).checkAll(), "scanned");
    }
    if (upsert != null) {
      return finish(upsert.run(load), "upserted");
    }
    if (!blocks.continuesEarlierWrite()
        && options.scan() == LoadOptions.Scan.TRUE
        && load.inputs().canReread()) {
      new InputScan(load, false).checkAll();
    }
    return finish(blocks.upload(load), "uploaded");
  }

  /**
   * Blocks of an earlier run are reused only if the files and the table's columns are unchanged.
   */
  private void checkUnchanged(LoadContext load, BlockUpload blocks) throws IOException {
    if (!canResume()) {
      return;
    }
    Run run = load.run();
    Session session = run.session();
    List<Inputs.Fingerprint> fingerprints = load.inputs().fingerprints(run);
    String columns = Columns.describe(load.spec().table().allColumns());
    Optional<String> difference =
        session
            .read(FINGERPRINTS)
            .flatMap(before -> Inputs.difference(Inputs.fromBytes(before), fingerprints))
            .or(
                () ->
                    session
                        .find(COLUMNS)
                        .filter(before -> !before.equals(columns))
                        .map(
                            before ->
                                "the table had the columns " + before + " when the upload began"));
    if (difference.isPresent()) {
      if (!run.force()) {
        throw new MaxComputeException(
            "Cannot resume: "
                + difference.get()
                + ". Give --force to load the files as they are now, from the start.");
      }
      run.reporter().say("Starting over: " + difference.get() + ".");
      blocks.startOver();
      session.deleteBadFiles();
    }
    session.write(FINGERPRINTS, Inputs.toBytes(fingerprints));
    session.set(Map.of(COLUMNS, columns));
  }

  private Session.Status committedEarlier(Run run) throws IOException {
    run.reporter()
        .say(
            "An earlier run had sent every block, and its commit is confirmed. Nothing more was sent.");
    Session session = run.session();
    Session.Status status =
        session.badFiles().isEmpty() ? Session.Status.SUCCESS : Session.Status.BAD;
    Optional<String> difference = changeSinceCommit(run);
    if (difference.isPresent()) {
      session.setStatus(status);
      throw new PublishedException(
          "The table holds the rows of the files as they were, but %s. To replace them, upload with -ow true."
              .formatted(difference.get()),
          null);
    }
    return status;
  }

  private Optional<String> changeSinceCommit(Run run) {
    try {
      List<Inputs.Fingerprint> now =
          Inputs.list(path, options.filter(), run.reporter()::say).fingerprints(run);
      return run.session()
          .read(FINGERPRINTS)
          .flatMap(before -> Inputs.difference(Inputs.fromBytes(before), now));
    } catch (IOException | MaxComputeException e) {
      // Users often delete files once they are loaded, so this is not an error.
      run.reporter()
          .say("The files were not compared with those that were sent: " + e.getMessage());
      return Optional.empty();
    }
  }

  private void announce(LoadContext load) throws IOException {
    Reporter reporter = load.run().reporter();
    Dialect dialect = options.dialect();
    String terminator =
        new String(dialect.terminator(), UTF_8).replace("\r", "\\r").replace("\n", "\\n");
    reporter.say(
        "Using " + (dialect.anyLineEnd() ? "line ends" : terminator) + " to split records");
    reporter.say("Upload in strict schema mode: " + options.rules().strict());
    long blockBytes = BlockUpload.blockBytes(load);
    long text = load.textBytes();
    String total =
        load.inputs().canReread() ? String.valueOf(load.inputs().storedBytes()) : "unknown";
    String blocks =
        text == 0
            ? "blocks of " + Progress.Unit.BYTES.format(blockBytes)
            : ((text - 1) / blockBytes + 1) + " blocks";
    reporter.say("Total bytes:%s\t Split input to %s".formatted(total, blocks));
  }

  private static Session.Status finish(BlockParser parser, String verb) {
    parser.summarize(verb);
    return parser.discarded() == 0 ? Session.Status.SUCCESS : Session.Status.BAD;
  }
}
