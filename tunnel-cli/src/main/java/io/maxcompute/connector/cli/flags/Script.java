package io.maxcompute.connector.cli.flags;

import io.maxcompute.connector.common.config.OptionException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes a command line apart as odpscmd does, whose own flags come before the command. */
public final class Script {
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?m)^\\h*+(?:--\\h|#).*+|(?<word>(?:[^\\s;'\"]++|'[^']*+'|\"[^\"]*+\")++)|(?<end>;)|(?<open>['\"])");
  private static final Pattern OLD_FORM =
      Pattern.compile("(?is)(upload|download) (\\S+)(?: partition ?\\((.+)\\))? (from|to) (\\S+)");

  private Script() {}

  /** The commands to run, each as words that start with its subcommand. */
  public static List<List<String>> commands(
      List<String> words, Function<String, Path> paths, Map<String, String> environment)
      throws IOException {
    List<String> shared = new ArrayList<>();
    String script = null;
    int at = 0;
    while (at < words.size()
        && words.get(at).startsWith("-")
        && !words.get(at).matches("-h|--?help")) {
      String flag = words.get(at++);
      if (flag.equals("-K")) {
        shared.addAll(keyFrom(environment));
      } else if (flag.contains("=") || at == words.size()) {
        shared.add(flag);
      } else if (flag.equals("-e")) {
        script = words.get(at++);
      } else if (flag.equals("-f")) {
        script = Files.readString(paths.apply(words.get(at++))).replace("\uFEFF", "");
      } else {
        shared.addAll(List.of(flag, words.get(at++)));
      }
    }
    if (script != null && at < words.size()) {
      throw new OptionException(
          "Give the commands with -e or -f, or one as arguments, but not both.");
    }
    if (script == null && at == words.size() && at > 0) {
      throw new OptionException("No command follows the flags. 'tunnel help' lists the commands.");
    }
    List<List<String>> commands = new ArrayList<>();
    for (List<String> statement :
        script == null ? List.of(words.subList(at, words.size())) : statements(script)) {
      List<String> command = new ArrayList<>(normalize(statement));
      command.addAll(Math.min(1, command.size()), command.isEmpty() ? List.of() : shared);
      commands.add(command);
    }
    return commands;
  }

  private static List<List<String>> statements(String script) {
    List<List<String>> statements = new ArrayList<>();
    List<String> statement = new ArrayList<>();
    for (Matcher token = TOKEN.matcher(script + "\n;"); token.find(); ) {
      if (token.group("open") != null) {
        throw new OptionException(
            "Command "
                + (statements.size() + 1)
                + " of the script has a quote that is never closed.");
      } else if (token.group("word") != null) {
        statement.add(token.group("word"));
      } else if (token.group("end") != null && !statement.isEmpty()) {
        statements.add(statement);
        statement = new ArrayList<>();
      }
    }
    return statements;
  }

  /** Drops a leading "tunnel", and rewrites the forms that came before that command. */
  private static List<String> normalize(List<String> words) {
    if (!words.isEmpty() && words.get(0).equalsIgnoreCase("tunnel")) {
      return words.subList(1, words.size());
    }
    Matcher old = OLD_FORM.matcher(String.join(" ", words));
    boolean upload = old.matches() && old.group(1).equalsIgnoreCase("upload");
    if (!old.matches()
        || upload != old.group(4).equalsIgnoreCase("from")
        || old.group(5).startsWith("-")) {
      return words;
    }
    String table = old.group(2) + (old.group(3) == null ? "" : "/" + old.group(3));
    return List.of(
        old.group(1),
        upload ? old.group(5) : table,
        upload ? table : old.group(5),
        "-dfp",
        "yyyyMMddHHmmss");
  }

  /** With -K, the key from the environment overrides the key in the config file. */
  private static List<String> keyFrom(Map<String, String> environment) {
    String prefix = environment.containsKey("ACCESS_KEY_ID") ? "" : "ALIBABA_CLOUD_";
    List<String> flags = new ArrayList<>();
    Map.of(
            Flag.ACCESS_ID,
            "ACCESS_KEY_ID",
            Flag.ACCESS_KEY,
            "ACCESS_KEY_SECRET",
            Flag.STS_TOKEN,
            "SECURITY_TOKEN")
        .forEach(
            (flag, variable) ->
                Optional.ofNullable(environment.get(prefix + variable))
                    .filter(value -> !value.isBlank())
                    .ifPresent(value -> flags.addAll(List.of(flag.toString(), value))));
    return flags;
  }
}
