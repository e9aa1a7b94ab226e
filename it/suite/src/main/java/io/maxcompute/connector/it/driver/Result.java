package io.maxcompute.connector.it.driver;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows of the plain Java types that the emulator uses, and the names of their columns. */
public record Result(List<String> columns, List<List<@Nullable Object>> rows)
    implements Serializable {
  public static final Result NONE = new Result(List.of(), List.of());
}
