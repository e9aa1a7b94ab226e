package io.maxcompute.connector.spark;

import java.util.HashMap;
import java.util.Map;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.Property;

/** What reaches Spark's log while this is open. */
final class CapturedLog extends AbstractAppender implements AutoCloseable {
  private final Logger root = (Logger) LogManager.getRootLogger();
  private final StringBuffer text = new StringBuffer();

  private final Map<String, Level> levels = new HashMap<>();

  /**
   * @param traced loggers that log at every level meanwhile
   */
  CapturedLog(String... traced) {
    super("captured", null, null, true, Property.EMPTY_ARRAY);
    start();
    root.addAppender(this);
    for (String name : traced) {
      levels.put(name, LogManager.getLogger(name).getLevel());
      Configurator.setLevel(name, Level.TRACE);
    }
  }

  @Override
  public void append(LogEvent event) {
    text.append(event.getMessage().getFormattedMessage()).append('\n');
  }

  String text() {
    return text.toString();
  }

  @Override
  public void close() {
    root.removeAppender(this);
    Configurator.setLevel(levels);
  }
}
