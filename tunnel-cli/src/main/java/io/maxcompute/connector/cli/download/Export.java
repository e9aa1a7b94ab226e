package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.flags.Flag;
import io.maxcompute.connector.cli.flags.Flags;
import io.maxcompute.connector.cli.flags.Formats;
import io.maxcompute.connector.cli.flags.Verb;
import io.maxcompute.connector.cli.format.Dialect;
import io.maxcompute.connector.cli.format.RowPrinter;
import io.maxcompute.connector.cli.format.TextBuffer;
import io.maxcompute.connector.cli.format.ValueFormat;
import io.maxcompute.connector.cli.history.Session;
import io.maxcompute.connector.cli.run.Host;
import io.maxcompute.connector.cli.run.Progress;
import io.maxcompute.connector.cli.run.Run;
import io.maxcompute.connector.cli.run.Transfer;
import io.maxcompute.connector.cli.run.Workers;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.FrontEnd;
import io.maxcompute.connector.common.config.Operation;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.read.split.ReadSplit;
import io.maxcompute.connector.common.type.Column;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The download and unload commands. */
public final class Export implements Transfer {
  static final int CHUNK_BYTES = 256 * 1024;

  /** A reader keeps up to 48 MB of requests in flight. */
  private static final long HEAP_PER_TASK = 100 << 20;

  private static final String PLAN = "plan";
  private static final String RENAMING = "renaming";

  private final Verb verb;
  private final @Nullable Path path;
  private final boolean toStream;
  private final Selection selection;
  private final Layout layout;
  private final Dialect dialect;
  private final ValueFormat format;
  private final Encoding encoding;
  private final boolean header;
  private final boolean showsTime;
  private final int threads;
  private final Set<String> said = ConcurrentHashMap.newKeySet();

  /** {@code source} is null for a query, and {@code path} for standard output. */
  public Export(
      Verb verb,
      @Nullable String source,
      @Nullable Path path,
      Flags flags,
      Settings settings,
      Consumer<String> notices) {
    this.verb = verb;
    this.path = path;
    toStream = path == null || Host.isSpecialFile(path);
    selection = new Selection(source, flags, settings);
    dialect = Formats.dialect(flags, verb, notices);
    format = Formats.values(flags, verb);
    encoding = Encoding.of(format.charset());
    header = flags.isOn(Flag.HEADER);
    showsTime = flags.isOn(Flag.TIME);
    int wanted = (int) flags.number(Flag.THREADS, 1, 1000, Workers.byDefault());
    threads = Workers.threads(wanted, HEAP_PER_TASK);
    if (verb == Verb.UNLOAD) {
      if (path == null || (Files.exists(path) && !Files.isDirectory(path))) {
        throw new OptionException(
            "Cannot unload into "
                + (path == null ? "standard output" : path)
                + ": it is not a folder. 'tunnel download' writes one file.");
      }
      layout = UnloadLayout.of(path, flags, wanted);
      return;
    }
    layout = new DownloadLayout(toStream ? null : path, flags.has(Flag.THREADS) ? wanted : 1);
  }

  @Override
  public Session.Status run(Run run) throws IOException {
    return export(
        run.with(
            selection.narrow(
                run.service().settings().forOperation(FrontEnd.COMMAND, Operation.BATCH_READ))));
  }

  private Session.Status export(Run run) throws IOException {
    Session session = run.session();
    Plan plan = plan(run);
    run.reporter()
        .say(
            String.format(
                Locale.ROOT, "new session: %s\ttotal lines: %,d", session.id(), plan.rows()));
    Progress progress =
        run.reporter().progress(verb.toString(), plan.rows(), Progress.Unit.RECORDS);
    if (session.find(RENAMING).isEmpty()) {
      Workers.run(
          threads,
          workers -> {
            for (int i = 0; i < plan.tasks().size(); i++) {
              int task = i;
              workers.start(() -> write(run, plan, task, progress));
            }
          });
    }
    String written = toStream ? "" : publish(run, plan);
    run.reporter()
        .say(
            String.format(
                Locale.ROOT,
                "total: %s%s, %.1f s, average speed: %s",
                Progress.Unit.RECORDS.format(plan.rows()),
                written,
                progress.seconds(),
                progress.rate()));
    return Session.Status.SUCCESS;
  }

  @Override
  public boolean canResume() {
    return !toStream;
  }

  private Plan plan(Run run) throws IOException {
    Session session = run.session();
    Optional<Plan> earlier = session.read(PLAN).map(Plan::fromBytes);
    if (earlier.isPresent()
        && ((!run.force() && earlier.get().canBeResumed()) || session.find(RENAMING).isPresent())) {
      return earlier.get();
    }
    for (Plan.Task task : earlier.map(Plan::tasks).orElse(List.of())) {
      removePartsFrom(task, 1);
    }
    session.delete(Checkpoint.PREFIX);
    Plan plan = layout.plan(run.service(), selection, run.reporter()::say);
    format.checkCarries(plan.projection().output(), format.charset());
    session.write(PLAN, plan.toBytes());
    return plan;
  }

  private void write(Run run, Plan plan, int index, Progress progress) throws IOException {
    Plan.Task task = plan.tasks().get(index);
    // All splits of a task use one transport, so the first split gives the projection.
    Projection projection =
        task.splits().isEmpty() ? plan.projection() : plan.projection().over(task.splits().get(0));
    List<Column> columns = projection.download();
    RowPrinter printer = new RowPrinter(projection, dialect, format);
    long start = System.nanoTime();
    long localNanos = 0;
    try (Output output = open(run, task, index, printer);
        ScanReader reader = new ScanReader(run.service(), columns)) {
      run.reporter()
          .step(
              String.format(
                  Locale.ROOT,
                  "file [%d]: downloading %,d records into %s",
                  index,
                  task.rows() - output.rowsKept(),
                  task.name()));
      progress.addResumed(output.rowsKept());
      Batch batch = new Batch(columns);
      Chunker chunker =
          new Chunker(
              printer,
              encoding,
              output,
              notice -> {
                if (said.add(notice)) {
                  run.reporter().say(notice);
                }
              });
      for (ReadSplit split : Plan.range(task.splits(), output.rowsKept(), Long.MAX_VALUE)) {
        printer.partition(split.partition());
        for (reader.open(split); reader.next(batch); ) {
          run.checkCancelled();
          long received = System.nanoTime();
          chunker.add(batch);
          localNanos += System.nanoTime() - received;
          progress.add(batch.rowCount());
        }
      }
      chunker.flush();
      output.finish();
    }
    String times = Progress.times(localNanos, System.nanoTime() - start - localNanos);
    run.reporter().step("file [" + index + "] OK" + (showsTime ? times : ""));
  }

  private Output open(Run run, Plan.Task task, int index, RowPrinter printer) throws IOException {
    TextBuffer names = new TextBuffer();
    if (header) {
      printer.header(names);
    }
    byte[] opening = encoding.opening(names);
    if (toStream) {
      OutputStream out = path == null ? run.host().out() : new FileOutputStream(path.toFile());
      out.write(opening);
      return new StreamOutput(out, path != null);
    }
    int level = layout.compression().level();
    boolean members = level > 0 && !layout.compression().oneMember();
    Output files =
        new FileOutput(
            run.session(),
            index,
            part -> layout.file(task, part),
            layout.maxFileBytes(),
            members ? 0 : level,
            members ? Gzip.member(opening, level) : opening);
    return members ? new Gzip(files, level) : files;
  }

  /** Renames the files only after all are written, so that no partial result looks complete. */
  private String publish(Run run, Plan plan) throws IOException {
    run.session().set(Map.of(RENAMING, "true"));
    long bytes = 0;
    int files = 0;
    for (int i = 0; i < plan.tasks().size(); i++) {
      List<PartFile.Content> parts = Checkpoint.load(run.session(), i).parts();
      for (int part = 1; part <= parts.size(); part++) {
        Path file = layout.file(plan.tasks().get(i), part);
        // An earlier run may have renamed it already.
        if (Files.exists(PartFile.partialName(file)) || run.attempt() == 0 || !Files.exists(file)) {
          Files.move(PartFile.partialName(file), file, StandardCopyOption.ATOMIC_MOVE);
        }
        bytes += parts.get(part - 1).bytes();
        files++;
      }
      removePartsFrom(plan.tasks().get(i), parts.size() + 1);
    }
    return ", %s in %s %s"
        .formatted(Progress.Unit.BYTES.format(bytes), files, files == 1 ? "file" : "files");
  }

  private void removePartsFrom(Plan.Task task, int first) throws IOException {
    int part = first;
    while (Files.deleteIfExists(PartFile.partialName(layout.file(task, part)))) {
      part++;
    }
  }
}
