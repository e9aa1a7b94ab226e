package io.maxcompute.connector.cli.flags;

import io.maxcompute.connector.common.config.OptionException;
import io.maxcompute.connector.common.config.Values;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The values of flags as they were typed, and their checked meanings. */
public final class Flags {
  private final Map<Flag, String> values = new EnumMap<>(Flag.class);

  Flags(Map<Flag, String> values) {
    this.values.putAll(values);
    values.keySet().stream().filter(Flag::isSwitch).forEach(this::isOn);
  }

  /** The flags that {@link #stored} gave. */
  public static Flags restore(Map<String, String> stored) {
    Map<Flag, String> values = new EnumMap<>(Flag.class);
    for (Flag flag : Flag.values()) {
      Optional.ofNullable(stored.get(flag.key())).ifPresent(value -> values.put(flag, value));
    }
    return new Flags(values);
  }

  /** The flags that describe the transfer, by key. None is a secret. */
  public Map<String, String> stored() {
    Map<String, String> stored = new TreeMap<>();
    values.forEach(
        (flag, value) -> {
          if (!flag.isGlobal()) {
            stored.put(flag.key(), value);
          }
        });
    return stored;
  }

  /** These flags, with a value for one that has none. */
  public Flags withDefault(Flag flag, String value) {
    Map<Flag, String> more = new EnumMap<>(values);
    more.putIfAbsent(flag, value);
    return new Flags(more);
  }

  public boolean has(Flag flag) {
    return values.containsKey(flag);
  }

  public Optional<String> find(Flag flag) {
    return Optional.ofNullable(values.get(flag));
  }

  public boolean isOn(Flag flag) {
    return choice(flag, "false", "true").equals("true");
  }

  /** Whether it was given as false. */
  public boolean isOff(Flag flag) {
    return has(flag) && !isOn(flag);
  }

  /** One of the choices, whatever its case; the first by default. */
  public String choice(Flag flag, String... choices) {
    String value = find(flag).orElse(choices[0]).strip();
    return Arrays.stream(choices)
        .filter(value::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(() -> refuse(flag, "expected one of " + String.join(", ", choices)));
  }

  public long number(Flag flag, long least, long most, long byDefault) {
    if (!has(flag)) {
      return byDefault;
    }
    String value = find(flag).orElseThrow().strip();
    if (!value.matches("\\d{1,18}")
        || Long.parseLong(value) < least
        || Long.parseLong(value) > most) {
      throw refuse(
          flag,
          "expected a whole number "
              + (most == Long.MAX_VALUE
                  ? "of at least " + least
                  : "from " + least + " to " + most));
    }
    return Long.parseLong(value);
  }

  /** A whole number with a unit, in bytes. */
  public long size(Flag flag, String unitOfBareNumber) {
    String value = find(flag).orElseThrow().strip();
    String withUnit = value.matches("\\d+") ? value + unitOfBareNumber : value;
    if (!withUnit.matches("\\d+ ?[A-Za-z]+")) {
      throw refuse(flag, "expected a whole number with a unit, such as 100MiB");
    }
    try {
      return Values.size(withUnit);
    } catch (IllegalArgumentException e) {
      throw refuse(flag, String.valueOf(e.getMessage()));
    }
  }

  public OptionException refuse(Flag flag, String reason) {
    return new OptionException(
        "Cannot use '%s' for %s: %s."
            .formatted(find(flag).orElse(""), String.join(" or ", flag.names()), reason));
  }
}
