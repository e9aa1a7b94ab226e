package io.maxcompute.connector.it.remote;

/** A call failed in the other JVM, or that JVM ended. The message has the whole chain of causes. */
public final class RemoteFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  RemoteFailure(String message) {
    super(message);
  }

  static RemoteFailure of(Throwable failure) {
    StringBuilder chain = new StringBuilder(failure.toString());
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
      chain.append("\nCaused by: ").append(root);
    }
    RemoteFailure flattened = new RemoteFailure(chain.toString());
    flattened.setStackTrace(root.getStackTrace());
    return flattened;
  }
}
