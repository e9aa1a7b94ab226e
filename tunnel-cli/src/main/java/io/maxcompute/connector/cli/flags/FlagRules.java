package io.maxcompute.connector.cli.flags;

import io.maxcompute.connector.cli.run.Host;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Finds flags that would do nothing or contradict another. Such a flag is refused if it was typed,
 * and ignored if it is a default from the config file.
 */
public final class FlagRules {
  private final Invocation invocation;
  private final Function<String, Path> paths;

  public FlagRules(Invocation invocation, Function<String, Path> paths) {
    this.invocation = invocation;
    this.paths = paths;
  }

  /** Returns the typed flags plus the config file's defaults, which use the flags' long names. */
  public Flags resolve(Map<String, String> config) {
    Flags merged = invocation.flags();
    for (Flag flag : Flag.values()) {
      String value = config.get(flag.key());
      if (value != null && takesDefault(flag, value)) {
        Flags with = merged.withDefault(flag, value);
        if (conflicts(merged).keySet().containsAll(conflicts(with).keySet())) {
          merged = with;
        }
      }
    }
    Optional<Map.Entry<Flag, String>> refusalReason =
        conflicts(merged).entrySet().stream().findFirst();
    if (refusalReason.isPresent()) {
      throw merged.refuse(refusalReason.get().getKey(), refusalReason.get().getValue());
    }
    return merged;
  }

  private boolean takesDefault(Flag flag, String value) {
    Flags typed = invocation.flags();
    if (!flag.isFor(invocation.verb())) {
      return false;
    }
    return switch (flag) {
      case SESSION_DIR -> true;
      // As in odpscmd, a configured line end is for writing. Any is understood on reading.
      case RECORD_DELIMITER -> !invocation.verb().loads() || !value.matches("(\\\\[rn])+");
      // A configured csv-format=true is left out here, because it would override the typed
      // delimiters.
      case CSV_FORMAT ->
          !value.equalsIgnoreCase("true")
              || !(typed.has(Flag.FIELD_DELIMITER) || typed.has(Flag.RECORD_DELIMITER));
      default -> !flag.isGlobal();
    };
  }

  private Map<Flag, String> conflicts(Flags flags) {
    Map<Flag, String> conflicts = new EnumMap<>(Flag.class);
    for (Flag flag : Flag.values()) {
      if (flags.has(flag)) {
        refusalReason(flag, flags).ifPresent(reason -> conflicts.put(flag, reason));
      }
    }
    return conflicts;
  }

  private Optional<String> refusalReason(Flag flag, Flags flags) {
    Verb verb = invocation.verb();
    List<String> arguments = invocation.arguments();
    return switch (flag) {
      case CSV_FORMAT -> when(Formats.isText(flags), "it does not go with --format text");
      case QUOTE, ESCAPE -> when(!Formats.isQuoted(flags), "it is for quoted CSV only");
      case QUOTED_NULL ->
          when(flags.isOn(flag) && !Formats.isQuoted(flags), "it is for quoted CSV only");
      case COMPRESS ->
          when(
              FileCompression.of(flags).level() > 0 && verb == Verb.DOWNLOAD,
              "a download takes true or false. 'tunnel unload' writes compressed files");
      case THREADS ->
          when(
              verb == Verb.DOWNLOAD
                  && flags.number(flag, 1, 1000, 1) > 1
                  && isStream(arguments.get(1)),
              "it makes several files, so it needs the path of one");
      // -mbr is allowed beside -dbr false, because scripts for odpscmd often give both.
      case MAX_BAD ->
          when(!flags.has(Flag.DISCARD_BAD), "no record is discarded without -dbr true");
      case ALLOW_EMPTY ->
          when(flags.isOn(flag) && !flags.isOn(Flag.OVERWRITE), "it goes only with -ow true");
      case SKIP_HEADERS ->
          when(flags.isOn(flag) && !flags.isOn(Flag.HEADER), "it goes only with -h true");
      case COLUMN_INDEXES -> when(flags.has(Flag.COLUMN_NAMES), "-cn and -ci exclude each other");
      case QUERY -> when(arguments.size() == 2, "give either a table or a query, not both");
      case FILE_PREFIX, FILE_EXTENSION ->
          when(
              verb.loads()
                  && (isStream(arguments.get(0))
                      || Files.isRegularFile(paths.apply(arguments.get(0)))),
              "it chooses among the files of a folder, and the path is none");
      case NUMBER ->
          when(!arguments.get(0).matches("(?i)h|history"), "it is for 'show history' only");
      default -> Optional.empty();
    };
  }

  private boolean isStream(String argument) {
    return Invocation.isStandardStream(argument) || Host.isSpecialFile(paths.apply(argument));
  }

  private static Optional<String> when(boolean condition, String reason) {
    return condition ? Optional.of(reason) : Optional.empty();
  }
}
