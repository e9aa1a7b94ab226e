package io.maxcompute.connector.cli.flags;

import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** The text of the help command. */
public final class Help {
  private static final int WIDTH = 100;

  private Help() {}

  /** The description of all subcommands. */
  public static String overview() {
    StringBuilder text = new StringBuilder("Usage: tunnel <command> [arguments] [flags]\n\n");
    for (Verb verb : Verb.values()) {
      text.append(String.format("  %-13s%s\n", verb.withAlias(), verb.description));
    }
    return text + "\n'tunnel help <command>' lists a command's flags.\n";
  }

  public static String of(Verb verb) {
    CommandSpec spec = Invocation.spec(verb, Flag::names, (flag, rest) -> {});
    spec.usageMessage()
        .width(WIDTH)
        .longOptionsMaxWidth(36)
        .sortOptions(false)
        .customSynopsis("tunnel " + verb + " " + verb.arguments)
        .description(verb.description + ". Defaults are in brackets.", "");
    return new CommandLine(spec).getUsageMessage(CommandLine.Help.Ansi.OFF);
  }
}
