package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.format.BadInputException;
import io.maxcompute.connector.cli.format.RecordReader;
import io.maxcompute.connector.cli.format.RowParser;
import io.maxcompute.connector.cli.run.Progress;
import io.maxcompute.connector.cli.run.Reporter;
import io.maxcompute.connector.common.write.route.RowSink;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** One reading of the input: parses blocks into sinks, and deals with their bad records. */
final class BlockParser {
  private static final int RECORDS_PER_REPORT = 4096;

  private final LoadContext load;
  private final Progress progress;
  private final AtomicLong rows = new AtomicLong();

  private final AtomicLong bad = new AtomicLong();
  private final boolean logsBad;

  /**
   * {@code logsBad} is false for a scan that an upload follows, so that nothing is logged twice.
   */
  BlockParser(LoadContext load, String what, boolean logsBad) {
    this.load = load;
    this.logsBad = logsBad;
    progress = load.run().reporter().progress(what, load.textBytes(), Progress.Unit.BYTES);
  }

  /** Returns the number of records discarded. Safe from several threads. */
  long parse(Block block, RowSink sink) throws IOException {
    // Each reading of a block replaces its file, so a retry counts nothing twice.
    Path badFile = load.run().session().badFile(block.number());
    Files.deleteIfExists(badFile);
    long discarded = 0;
    for (Block.Piece piece : block.pieces) {
      try (InputStream text = block.open(piece)) {
        discarded +=
            parse(
                new RecordReader(text, piece.layout().dialect(), piece.name(), piece.firstLine()),
                piece,
                sink,
                badFile);
      }
    }
    return discarded;
  }

  /** Counts a block that an earlier run sent. */
  void addResumed(Block block, long sentRows, long discarded) {
    progress.addResumed(block.bytes());
    rows.addAndGet(sentRows);
    if (bad.addAndGet(discarded) > load.options().maxBadRecords() && discarded > 0) {
      throw new BadInputException(tooMany() + " 'tunnel show bad' lists them.");
    }
  }

  long rows() {
    return rows.get();
  }

  long discarded() {
    return bad.get();
  }

  void summarize(String verb) {
    Reporter reporter = load.run().reporter();

    reporter.say(
        String.format(Locale.ROOT, "%s %,d records", verb, rows())
            + (discarded() == 0
                ? ""
                : ", and discarded "
                    + discarded()
                    + ": 'tunnel show bad' lists them and 'tunnel show log' says why"));
    if (progress.seconds() >= 1 && !verb.equals("scanned")) {
      reporter.say("upload complete, average speed is " + progress.rate());
    }
  }

  private long parse(RecordReader records, Block.Piece piece, RowSink sink, Path badFile)
      throws IOException {
    LoadOptions options = load.options();
    RowParser rowParser =
        new RowParser(
            load.columns(),
            load.spec().dynamicColumns(),
            load::partitionValue,
            piece.layout(),
            options.format(),
            options.rules(),
            load::notice);
    long discarded = 0;
    long parsed = 0;
    long reported = 0;

    for (int count = 1; records.next(); count++) {
      try {
        parsed += rowParser.parse(records, piece.following(), sink) ? 1 : 0;
      } catch (BadInputException e) {
        discard(records, e, badFile);
        discarded++;
      } catch (OutOfMemoryError e) {
        throw new BadInputException(
            records.place()
                + ": the heap is too small for this record. Give fewer threads with -t, or a larger -Xmx in TUNNEL_JAVA_OPTS.");
      }
      if (count % RECORDS_PER_REPORT == 0) {
        load.run().checkCancelled();
        progress.add(records.offset() - reported);
        reported = records.offset();
      }
    }
    progress.add(records.offset() - reported);
    rows.addAndGet(parsed);
    return discarded;
  }

  private void discard(RecordReader record, BadInputException problem, Path badFile)
      throws IOException {
    if (load.options().maxBadRecords() < 0 || !problem.isDiscardable()) {
      throw problem;
    }
    try (OutputStream out = new FileOutputStream(badFile.toFile(), true)) {
      record.copyTo(out, true);
    }
    if (bad.incrementAndGet() > load.options().maxBadRecords()) {
      throw new BadInputException(tooMany() + " " + problem.getMessage());
    }
    if (logsBad) {
      load.run().reporter().log("Discarded " + problem.getMessage());
    }
  }

  private String tooMany() {
    return "More than %s records are bad, which is the limit of -mbr."
        .formatted(load.options().maxBadRecords());
  }
}
