package io.maxcompute.connector.emulator.data;

/** A value that its column cannot hold. */
public final class BadValue extends IllegalArgumentException {
  public BadValue(String message) {
    super(message);
  }

  /** The same complaint, naming the column. */
  public BadValue in(Field column) {
    return new BadValue("Column " + column.name() + ": " + getMessage());
  }
}
