package io.maxcompute.connector.common.config;

import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Where an option, or one value of it, has an effect.
 *
 * @param value the only value that is restricted; null for all
 * @param advice what to do elsewhere, as a sentence
 * @param waived the front ends in which it restricts nothing
 */
record Scope(
    @Nullable String value,
    Set<FrontEnd> frontEnds,
    Set<Operation> operations,
    String advice,
    Set<FrontEnd> waived) {
  static Scope of(Set<Operation> operations, String advice) {
    return new Scope(null, Set.of(FrontEnd.values()), operations, advice, Set.of());
  }

  Scope waivedIn(FrontEnd frontEnd) {
    return new Scope(value, frontEnds, operations, advice, Set.of(frontEnd));
  }

  Scope onlyIn(FrontEnd... allowed) {
    return new Scope(value, Set.of(allowed), operations, advice, waived);
  }

  Scope forValue(String restricted) {
    return new Scope(restricted, frontEnds, operations, advice, waived);
  }

  boolean allows(String text, FrontEnd frontEnd, Operation operation) {
    return waived.contains(frontEnd)
        || (value != null && !value.equalsIgnoreCase(text.strip()))
        || (frontEnds.contains(frontEnd) && operations.contains(operation));
  }

  /** Whether a table's definition may hold the option for the sake of its other uses. */
  boolean servesOtherUses(FrontEnd frontEnd, Operation operation) {
    Set<Operation> side = Operation.READS.contains(operation) ? Operation.READS : Operation.WRITES;
    return frontEnds.contains(frontEnd)
        && (operation == Operation.LOOKUP || !side.containsAll(operations));
  }

  OptionException refusal(Option<?> option, FrontEnd frontEnd, Operation operation) {
    String subject = value == null ? "Option '%s'".formatted(option) : option + "=" + value;
    return new OptionException(
        frontEnds.contains(frontEnd)
            ? "%s does not apply to %s. %s".formatted(subject, operation, advice)
            : "%s is for %s, and does not apply in %s. %s"
                .formatted(
                    subject,
                    frontEnds.stream()
                        .sorted()
                        .map(FrontEnd::toString)
                        .collect(Collectors.joining(" and ")),
                    frontEnd,
                    advice));
  }
}
