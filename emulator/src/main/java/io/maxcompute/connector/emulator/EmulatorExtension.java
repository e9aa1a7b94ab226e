package io.maxcompute.connector.emulator;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * An emulator for a JUnit 5 test class, reset after each test and closed after the last.
 *
 * <pre>{@code
 * @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();
 * }</pre>
 */
@PublicApi
public final class EmulatorExtension extends Emulator
    implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
  /** How many test classes, nested in one another, are running with this emulator. */
  private final AtomicInteger classes = new AtomicInteger();

  public EmulatorExtension() {
    super("127.0.0.1", 0, 0);
  }

  @Override
  public void beforeAll(ExtensionContext context) {
    classes.incrementAndGet();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    if (classes.get() == 0) {
      // In an instance field, where it lives for one test.
      close();
    } else {
      reset();
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    if (classes.decrementAndGet() == 0) {
      close();
    }
  }
}
