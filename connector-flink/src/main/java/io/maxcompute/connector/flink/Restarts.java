package io.maxcompute.connector.flink;

import io.maxcompute.connector.common.MaxComputeException;
import java.util.function.Supplier;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Ends a job that no restart can mend. By default Flink restarts a stream without end. */
public final class Restarts {
  private Restarts() {}

  /** The failure to throw in place of this one. */
  public static RuntimeException endIfPermanent(RuntimeException failure) {
    return MaxComputeException.isPermanent(failure) ? end(failure) : failure;
  }

  public static RuntimeException end(RuntimeException failure) {
    return failure instanceof SuppressRestartsException
        ? failure
        : new SuppressRestartsException(failure);
  }

  public static <T> T endingIfPermanent(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw endIfPermanent(e);
    }
  }
}
