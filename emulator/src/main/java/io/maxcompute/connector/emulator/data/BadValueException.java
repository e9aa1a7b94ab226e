package io.maxcompute.connector.emulator.data;

/** A value that its column cannot hold. */
public final class BadValueException extends IllegalArgumentException {
  public BadValueException(String message) {
    super(message);
  }

  /** The same error, with the column's name. */
  public BadValueException in(Field column) {
    return new BadValueException("Column " + column.name() + ": " + getMessage());
  }
}
