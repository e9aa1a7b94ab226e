package io.maxcompute.connector.it.driver;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The command line of a script under {@code it}. A mistake prints the usage and ends the JVM. */
public final class Arguments {
  private final String usage;
  private final List<String> left;

  public Arguments(String usage, String... args) {
    this.usage = usage;
    left = new ArrayList<>(List.of(args));
    if (flag("--help") || flag("-h")) {
      System.out.println(usage);
      System.exit(0);
    }
  }

  public boolean flag(String name) {
    return left.remove(name);
  }

  public <T> T value(String name, Function<String, T> parser, T otherwise) {
    int at = left.indexOf(name);
    if (at < 0) {
      return otherwise;
    }
    require(at + 1 < left.size(), name + " needs a value.");
    left.remove(at);
    return parse(left.remove(at), parser);
  }

  /** What remains once the flags and values are taken. */
  public <T> List<T> rest(Function<String, T> parser) {
    return left.stream().map(text -> parse(text, parser)).toList();
  }

  public void require(boolean condition, String otherwise) {
    if (!condition) {
      System.err.println(otherwise + "\n" + usage);
      System.exit(2);
    }
  }

  private <T> T parse(String text, Function<String, T> parser) {
    try {
      return parser.apply(text);
    } catch (IllegalArgumentException e) {
      require(false, "Cannot use '" + text + "'.");
      throw e;
    }
  }
}
