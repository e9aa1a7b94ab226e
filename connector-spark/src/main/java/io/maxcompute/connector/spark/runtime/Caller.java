package io.maxcompute.connector.spark.runtime;

import java.util.function.BiPredicate;

/**
 * The APIs that ask a connector for the same thing and mean different things. Only the call stack
 * tells them apart.
 */
public enum Caller {
  INSERT_INTO((type, method) -> type.endsWith(".DataFrameWriter") && method.equals("insertInto")),
  WRITE_TO((type, method) -> type.endsWith(".DataFrameWriterV2")),
  MERGE_INTO((type, method) -> type.endsWith(".MergeIntoWriter")),

  IS_WRITE_RESOLVED(
      (type, method) -> type.endsWith(".V2WriteCommand") && method.equals("resolved")),
  SAVE((type, method) -> type.endsWith(".DataFrameWriter") && method.startsWith("getTable")),
  CREATE_VIEW((type, method) -> type.endsWith(".CreateTempViewUsing"));

  @SuppressWarnings("ImmutableEnumChecker")
  private final BiPredicate<String, String> frames;

  Caller(BiPredicate<String, String> frames) {
    this.frames = frames;
  }

  public boolean isCalling() {
    return StackWalker.getInstance()
        .walk(
            stack ->
                stack.anyMatch(
                    frame ->
                        frame.getClassName().startsWith("org.apache.spark.sql.")
                            && frames.test(frame.getClassName(), frame.getMethodName())));
  }

  /** Whether this very call comes from it, and not from some work that it has begun. */
  public boolean isNearest() {
    return StackWalker.getInstance()
        .walk(
            stack ->
                stack
                    .filter(frame -> frame.getClassName().startsWith("org.apache.spark."))
                    .findFirst())
        .filter(frame -> frames.test(frame.getClassName(), frame.getMethodName()))
        .isPresent();
  }
}
