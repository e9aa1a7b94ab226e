package io.maxcompute.connector.cli.flags;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Spelling;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The subcommands. */
public enum Verb {
  UPLOAD(
      "u",
      "<path | -> <table>[/<partition>]",
      2,
      2,
      "Load a file, a folder or standard input, with one commit at the end"),
  UPSERT(
      "us",
      "<path | -> <table>[/<partition>]",
      2,
      2,
      "Insert or update the rows of a Delta table by primary key"),
  DOWNLOAD(
      "d",
      "<table>[/<partition>] | instance://[<project>/]<id> <path | ->",
      2,
      2,
      "Write a table, a view or a query's result to a file or standard output"),
  UNLOAD(
      null,
      "<table>[/<partition>] | instance://[<project>/]<id> | --query SQL <folder>",
      1,
      2,
      "Export to many files of a limited size"),
  RESUME("r", "[<session>]", 0, 1, "Finish a failed transfer; name it if there are several"),
  SHOW(
      "s",
      "history | log [<session>] | bad [<session>]",
      1,
      2,
      "List the sessions, or print the log or the discarded records of one"),
  PURGE("p", "[<days>]", 0, 1, "Remove the history older than 3 days, or than those given"),
  HELP("h", "[<command>]", 0, 1, "Describe a command");

  private final @Nullable String alias;
  final String arguments;
  final int fewestArguments;
  final int mostArguments;
  final String description;

  Verb(
      @Nullable String alias,
      String arguments,
      int fewestArguments,
      int mostArguments,
      String description) {
    this.alias = alias;
    this.arguments = arguments;
    this.fewestArguments = fewestArguments;
    this.mostArguments = mostArguments;
    this.description = description;
  }

  /** Finds a subcommand by its name or alias, in any case. */
  public static Verb named(String name) {
    for (Verb verb : values()) {
      if (name.equalsIgnoreCase(verb.name()) || name.equalsIgnoreCase(verb.alias)) {
        return verb;
      }
    }
    throw new OptionException(
        "Unknown command '%s'.%s 'tunnel help' lists the commands."
            .formatted(
                Invocation.withoutValue(name),
                Spelling.hint(name, Arrays.stream(values()).map(Verb::toString).toList())));
  }

  public boolean loads() {
    return this == UPLOAD || this == UPSERT;
  }

  /** What a transfer prints last, which scripts look for. */
  public String closingLine() {
    return loads() ? "OK" : this + " OK";
  }

  String withAlias() {
    return alias == null ? toString() : this + ", " + alias;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
