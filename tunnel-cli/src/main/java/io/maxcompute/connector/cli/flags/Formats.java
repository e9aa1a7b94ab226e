package io.maxcompute.connector.cli.flags;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.cli.format.Dialect;
import io.maxcompute.connector.cli.format.ValueFormat;
import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Spelling;
import java.nio.charset.Charset;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What the format flags mean. Upload and download share them, so each reads what the other wrote.
 */
public final class Formats {
  private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|[trn])");

  private Formats() {}

  public static boolean isText(Flags flags) {
    return flags.choice(Flag.FORMAT, "csv", "text").equals("text");
  }

  static boolean isQuoted(Flags flags) {
    return style(flags) == Dialect.Style.QUOTES;
  }

  public static Dialect dialect(Flags flags, Verb verb, Consumer<String> notices) {
    Dialect.Style style = style(flags);
    String delimiter =
        flags.find(Flag.FIELD_DELIMITER).map(Formats::unescape).orElse(isText(flags) ? "\t" : ",");
    Optional<String> given = flags.find(Flag.RECORD_DELIMITER).map(Formats::unescape);
    if (flags.isOn(Flag.CSV_FORMAT) && (!delimiter.equals(",") || given.isPresent())) {
      notices.accept(
          "-cf true means commas and line ends, so -fd and -rd are ignored. Leave -cf out to use them with quotes.");
      delimiter = ",";
      given = Optional.empty();
    }
    String terminator = given.orElse(verb == Verb.DOWNLOAD ? System.lineSeparator() : "\n");
    String marker =
        flags.find(Flag.NULL_INDICATOR).map(String::strip).orElse(isText(flags) ? "\\N" : "");
    char quote = character(flags, Flag.QUOTE, '"');
    char escape = character(flags, Flag.ESCAPE, quote);
    if (!terminator.isEmpty()
        && (delimiter.contains(terminator)
            || (given.isEmpty() && delimiter.matches("(?s).*[\r\n].*")))) {
      throw flags.refuse(Flag.FIELD_DELIMITER, "it holds the record delimiter");
    }
    for (Flag flag : List.of(Flag.FIELD_DELIMITER, Flag.RECORD_DELIMITER)) {
      String separator = flag == Flag.FIELD_DELIMITER ? delimiter : terminator;
      if (separator.isEmpty()) {
        if (verb != Verb.DOWNLOAD) {
          throw flags.refuse(flag, "it is empty");
        }
        notices.accept(flag + " is empty, so the file cannot be uploaded again.");
      } else if (style == Dialect.Style.QUOTES && separator.indexOf(quote) >= 0) {
        throw flags.refuse(flag, "it holds the quote. Give another --quote, or -cf false");
      } else if (style == Dialect.Style.BACKSLASHES
          && separator.matches("(?s)\\p{Alnum}.*|.*\\\\.*")) {
        throw flags.refuse(
            flag, "in the text format it cannot start with a letter or digit, or hold a backslash");
      } else if (marker.contains(separator)) {
        throw flags.refuse(Flag.NULL_INDICATOR, "it holds a delimiter");
      }
    }
    if ((style == Dialect.Style.QUOTES && marker.startsWith(String.valueOf(quote)))
        || (style == Dialect.Style.BACKSLASHES && marker.endsWith("\\"))) {
      throw flags.refuse(Flag.NULL_INDICATOR, "it would swallow the delimiter after it");
    }
    return new Dialect(
        style,
        delimiter.getBytes(UTF_8),
        terminator.getBytes(UTF_8),
        given.isEmpty(),
        (byte) quote,
        (byte) escape,
        marker.getBytes(UTF_8));
  }

  public static ValueFormat values(Flags flags, Verb verb) {
    boolean passesBytes = flags.find(Flag.CHARSET).filter("ignore"::equalsIgnoreCase).isPresent();
    return new ValueFormat(
        zone(flags),
        flags.has(Flag.DATE_PATTERN) ? pattern(flags) : null,
        passesBytes ? UTF_8 : charset(flags, verb),
        !passesBytes,
        ValueFormat.Binary.valueOf(
            flags.choice(Flag.BINARY_FORMAT, "raw", "hex", "base64").toUpperCase(Locale.ROOT)),
        flags.isOn(Flag.EXPONENTIAL),
        verb == Verb.UNLOAD,
        verb == Verb.DOWNLOAD,
        flags.isOn(Flag.EXACT_EXPONENTS));
  }

  private static Dialect.Style style(Flags flags) {
    if (isText(flags)) {
      return Dialect.Style.BACKSLASHES;
    }
    return flags.isOff(Flag.CSV_FORMAT) ? Dialect.Style.NOTHING : Dialect.Style.QUOTES;
  }

  private static char character(Flags flags, Flag flag, char byDefault) {
    String text = flags.find(flag).map(Formats::unescape).orElse(String.valueOf(byDefault));
    if (!text.matches("[\\p{ASCII}&&[^\\s\\p{Alnum}]]")) {
      throw flags.refuse(flag, "expected one ASCII character that is no letter, digit or space");
    }
    return text.charAt(0);
  }

  private static ZoneId zone(Flags flags) {
    String name = flags.find(Flag.TIME_ZONE).orElse(ZoneId.systemDefault().getId()).strip();
    try {
      return ZoneId.of(name, ZoneId.SHORT_IDS);
    } catch (DateTimeException e) {
      throw new OptionException(
          flags
                  .refuse(Flag.TIME_ZONE, "expected a zone such as Asia/Shanghai, UTC or +08:00")
                  .getMessage()
              + Spelling.hint(name, ZoneId.getAvailableZoneIds()));
    }
  }

  private static DateTimeFormatter pattern(Flags flags) {
    String given = flags.find(Flag.DATE_PATTERN).orElseThrow();
    TimePatternCheck.findMistake(given)
        .ifPresent(
            reason -> {
              throw flags.refuse(Flag.DATE_PATTERN, reason);
            });
    try {
      // Strict resolving refuses February 30, and wants an era to go with yyyy.
      return new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .appendPattern(given)
          .parseDefaulting(ChronoField.ERA, 1)
          .toFormatter(Locale.ENGLISH)
          .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw flags.refuse(Flag.DATE_PATTERN, String.valueOf(e.getMessage()));
    }
  }

  private static Charset charset(Flags flags, Verb verb) {
    Charset charset;
    try {
      charset = Charset.forName(flags.find(Flag.CHARSET).orElse("UTF-8").strip());
    } catch (IllegalArgumentException e) {
      throw flags.refuse(
          Flag.CHARSET, "expected an encoding such as UTF-8, gbk or UTF-16LE, or 'ignore'");
    }
    if (verb.loads()) {
      return charset;
    }
    for (Flag flag :
        List.of(
            Flag.FIELD_DELIMITER, Flag.RECORD_DELIMITER, Flag.NULL_INDICATOR, Flag.DATE_PATTERN)) {
      if (!charset.canEncode()
          || !charset.newEncoder().canEncode(unescape(flags.find(flag).orElse("")))) {
        throw flags.refuse(Flag.CHARSET, "it cannot write " + flag);
      }
    }
    return charset;
  }

  private static String unescape(String text) {
    return ESCAPE
        .matcher(text)
        .replaceAll(
            found -> {
              String code = found.group(1);
              return Matcher.quoteReplacement(
                  switch (code) {
                    case "t" -> "\t";
                    case "r" -> "\r";
                    case "n" -> "\n";
                    default -> String.valueOf((char) Integer.parseInt(code, 1, 5, 16));
                  });
            });
  }
}
