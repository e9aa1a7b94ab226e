package io.maxcompute.connector.common.config;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One option. Spark's parsing, Flink's declarations and the manual's table all derive from it. */
public final class Option<T> {
  private final String key;
  private final Function<String, T> parser;
  private final String description;
  private @Nullable String defaultText;
  private @Nullable String environmentVariable;
  private @Nullable String configFileKey;
  private boolean secret;
  private final List<Scope> scopes = new ArrayList<>();

  Option(String key, Function<String, T> parser, String description) {
    this.key = key;
    this.parser = parser;
    this.description = description;
  }

  Option<T> byDefault(String text) {
    defaultText = text;
    return this;
  }

  Option<T> fromEnvironment(String variable) {
    environmentVariable = variable;
    return this;
  }

  Option<T> fromConfigFile(String name) {
    configFileKey = name;
    return this;
  }

  Option<T> secret() {
    secret = true;
    return this;
  }

  /** Without a scope, an option applies to every operation. */
  Option<T> within(Scope scope) {
    scopes.add(scope);
    return this;
  }

  /**
   * The scope that keeps this value out of the operation. A value that is the default is harmless
   * anywhere.
   */
  Optional<Scope> excludedBy(String text, FrontEnd frontEnd, Operation operation) {
    return defaultText != null && parse(text).equals(parse(defaultText))
        ? Optional.empty()
        : scopes.stream().filter(scope -> !scope.allows(text, frontEnd, operation)).findFirst();
  }

  public String key() {
    return key;
  }

  public String description() {
    return description;
  }

  public @Nullable String defaultText() {
    return defaultText;
  }

  public @Nullable String environmentVariable() {
    return environmentVariable;
  }

  public @Nullable String configFileKey() {
    return configFileKey;
  }

  public boolean isSecret() {
    return secret;
  }

  /** Parses a user's text, or fails naming this option. */
  public T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      // A URL can carry a password, which must not be echoed.
      String shown = secret || text.contains("@") ? "the value" : "'" + text + "'";
      throw new OptionException(
          "Cannot use " + shown + " for option '" + key + "': " + e.getMessage());
    }
  }

  @Override
  public String toString() {
    return key;
  }
}
