package io.maxcompute.connector.common.http;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** What the tests' logger prints while this is open, and java.util.logging at every level. */
public final class CapturedLog implements AutoCloseable {
  private final PrintStream original = System.err;
  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final Handler handler = new StreamHandler(printed, new SimpleFormatter());
  private final Logger root = Logger.getLogger("");
  private final Level rootLevel = root.getLevel();

  public CapturedLog() {
    System.setErr(new PrintStream(printed, true, StandardCharsets.UTF_8));
    handler.setLevel(Level.ALL);
    root.addHandler(handler);
    root.setLevel(Level.ALL);
  }

  public String text() {
    handler.flush();
    return printed.toString(StandardCharsets.UTF_8);
  }

  @Override
  public void close() {
    root.setLevel(rootLevel);
    root.removeHandler(handler);
    System.setErr(original);
  }
}
