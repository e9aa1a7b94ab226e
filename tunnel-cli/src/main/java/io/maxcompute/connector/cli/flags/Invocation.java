package io.maxcompute.connector.cli.flags;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Spelling;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.ParameterException;

/**
 * One parsed command line.
 *
 * @param options the connector's options, from {@link Flag#OPTION}
 */
public record Invocation(
    Verb verb, List<String> arguments, Flags flags, Map<String, String> options) {
  /** Words that look like a switch's value. A wrong one is refused as a value, not as a path. */
  private static final Pattern SWITCH_VALUE =
      Pattern.compile("(?i)['\"]?(true|false|yes|no|y|n|on|off|0|1)['\"]?");

  private static final Pattern ENCLOSED = Pattern.compile("(['\"])(.*)\\1", Pattern.DOTALL);

  /** {@code words} start with the subcommand. */
  public static Invocation parse(List<String> words) {
    if (words.isEmpty() || words.get(0).matches("-h|--?help")) {
      return parse(List.of("help"));
    }
    Verb verb = Verb.named(words.get(0));
    Map<Flag, String> values = new EnumMap<>(Flag.class);
    Map<String, String> options = new HashMap<>();
    CommandSpec spec =
        spec(verb, Flag::spellings, (flag, rest) -> take(flag, rest, words, values, options));
    spec.addOption(OptionSpec.builder("--help").usageHelp(true).build());
    spec.addPositional(
        PositionalParamSpec.builder()
            .index("0..*")
            .type(List.class)
            .auxiliaryTypes(String.class)
            .build());
    CommandLine.ParseResult parsed;
    try {
      parsed =
          new CommandLine(spec)
              .setExpandAtFiles(false)
              .setPosixClusteredShortOptionsAllowed(false)
              .setUnmatchedArgumentsAllowed(true)
              .parseArgs(words.subList(1, words.size()).toArray(String[]::new));
    } catch (ParameterException e) {
      throw e.getCause() instanceof OptionException ours
          ? ours
          : new OptionException(e.getMessage() + usageHint(verb));
    }
    if (parsed.isUsageHelpRequested()) {
      return parse(List.of("help", verb.toString()));
    }
    if (!parsed.unmatched().isEmpty()) {
      throw unknownFlag(verb, parsed.unmatched().get(0));
    }
    List<String> arguments = parsed.matchedPositionalValue(0, List.<String>of());
    Flags flags = new Flags(values);
    if (arguments.size() < verb.fewestArguments || arguments.size() > verb.mostArguments) {
      // The arguments are not echoed, since a mistyped line may have made a secret one of them.
      throw new OptionException(
          "Expected 'tunnel %s %s', but got %s arguments.%s"
              .formatted(verb, verb.arguments, arguments.size(), usageHint(verb)));
    }
    return new Invocation(
        verb, arguments.stream().map(Invocation::unquote).toList(), flags, options);
  }

  /** Whether a path argument stands for standard input or output. */
  public static boolean isStandardStream(String argument) {
    return argument.matches("-|/dev/std(in|out)");
  }

  /** The command as history shows it: without the account's flags, and on one line. */
  public String describe() {
    List<String> words = new ArrayList<>(List.of(verb.toString()));
    words.addAll(arguments);
    for (Flag flag : Flag.values()) {
      flags
          .find(flag)
          .filter(value -> !flag.isGlobal())
          .ifPresent(value -> words.add(flag + " " + value));
    }
    return String.join(" ", words).replace("\t", "\\t").replaceAll("\\p{Cc}+", " ");
  }

  static CommandSpec spec(
      Verb verb, Function<Flag, List<String>> names, BiConsumer<Flag, Stack<String>> consumer) {
    CommandSpec spec = CommandSpec.create().name("tunnel " + verb);
    for (Flag flag : Flag.values()) {
      if (flag.isFor(verb)) {
        spec.addOption(
            OptionSpec.builder(names.apply(flag).toArray(String[]::new))
                .type(String[].class)
                .arity(flag.isSwitch() ? "0..1" : "1")
                .paramLabel(flag.label)
                .description(flag.description)
                .parameterConsumer((rest, option, command) -> consumer.accept(flag, rest))
                .build());
      }
    }
    return spec;
  }

  /** Takes the next word whatever it looks like, since a value may start with a dash. */
  private static void take(
      Flag flag,
      Stack<String> rest,
      List<String> words,
      Map<Flag, String> values,
      Map<String, String> options) {
    boolean bare = flag.isSwitch() && (rest.isEmpty() || !isValueOf(flag, rest.peek(), words));
    if (!bare && rest.isEmpty()) {
      throw new OptionException(flag + " needs a value: " + flag.label + ".");
    }
    String value = bare ? "true" : unquote(rest.pop());
    if (flag == Flag.OPTION) {
      String[] sides = value.split("=", 2);
      if (sides.length < 2) {
        throw new OptionException(flag + " needs a value: " + flag.label + ".");
      }
      options.put(sides[0], sides[1]);
    } else if (!value.equals(values.computeIfAbsent(flag, unused -> value))) {
      throw new OptionException(
          String.join(" or ", flag.names()) + " is given twice, with different values. Keep one.");
    }
  }

  /**
   * Whether the next word is the switch's value. picocli presents the x of --flag=x as the next
   * word too.
   */
  private static boolean isValueOf(Flag flag, String next, List<String> words) {
    return SWITCH_VALUE.matcher(next).matches()
        || flag.spellings().stream().anyMatch(name -> words.contains(name + "=" + next));
  }

  private static OptionException unknownFlag(Verb verb, String word) {
    String name = withoutValue(word);
    List<Flag> flags = List.of(Flag.values());
    boolean elsewhere = flags.stream().anyMatch(flag -> flag.spellings().contains(name));
    if (!elsewhere && name.startsWith(Flag.ACCESS_KEY.toString())) {
      // The rest is not echoed, since it may be a secret typed without its space.
      return new OptionException(
          "Unknown flag that starts with -p. Put a space between -p and the secret."
              + usageHint(verb));
    }
    List<String> known =
        flags.stream()
            .filter(flag -> flag.isFor(verb))
            .flatMap(flag -> flag.names().stream())
            .toList();
    return new OptionException(
        (elsewhere
                ? "Flag " + name + " does not apply to " + verb + "."
                : "Unknown flag " + name + "." + Spelling.hint(name, known))
            + usageHint(verb));
  }

  /** The name that a word starts with. What follows it may be a secret. */
  static String withoutValue(String word) {
    return word.split("[=:\\s]", 2)[0];
  }

  private static String usageHint(Verb verb) {
    return " See 'tunnel help " + verb + "'.";
  }

  private static String unquote(String value) {
    Matcher enclosed = ENCLOSED.matcher(value);
    return enclosed.matches() ? enclosed.group(2) : value;
  }
}
