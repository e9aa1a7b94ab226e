package io.maxcompute.connector.cli.run;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** Tells the user and the session's log what happens. Safe from any thread. */
public final class Reporter implements AutoCloseable {
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT);

  private final Host host;
  private final PrintStream log;
  private final ConnectorLog connectorLog;
  private String bar = "";

  public Reporter(Host host, Path logFile) throws IOException {
    this.host = host;
    log = new PrintStream(new FileOutputStream(logFile.toFile(), true), true, UTF_8);
    connectorLog = new ConnectorLog(this);
  }

  public synchronized void say(String line) {
    bar("");
    host.err().println(line);
    log(line);
  }

  /** A step of the work. A terminal shows the progress bar instead. */
  public synchronized void step(String line) {
    if (!host.terminal()) {
      host.err().println(stamped(line));
    }
    log(line);
  }

  public synchronized void log(String line) {
    log.println(stamped(line));
  }

  /** {@code total} is zero when it is not known. */
  public Progress progress(String what, long total, Progress.Unit unit) {
    return new Progress(
        what, total, unit, host.terminal() ? this::bar : this::step, host.terminal());
  }

  @Override
  public synchronized void close() {
    connectorLog.close();
    bar("");
    log.close();
  }

  private synchronized void bar(String text) {
    if (!bar.equals(text)) {
      host.err().print("\r" + text + " ".repeat(Math.max(0, bar.length() - text.length())) + "\r");
      host.err().flush();
      bar = text;
    }
  }

  private static String stamped(String line) {
    return STAMP.format(LocalDateTime.now(ZoneId.systemDefault())) + "\t" + line;
  }
}
