package io.maxcompute.connector.it.twins.generate;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Every random choice of one script. */
final class Dice {
  private final SplittableRandom random;
  private int count;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String pick(String... choices) {
    return pick(List.of(choices));
  }

  <T> List<T> shuffled(List<T> items) {
    List<T> left = new ArrayList<>(items);
    List<T> result = new ArrayList<>();
    while (!left.isEmpty()) {
      result.add(left.remove(random.nextInt(left.size())));
    }
    return result;
  }

  /** At least one, if there is any, in a random order. */
  <T> List<T> some(List<T> items, int most) {
    return shuffled(items).subList(0, Math.min(items.size(), between(1, most)));
  }

  /** A name that the script has not used. */
  String name(String prefix) {
    return prefix + ++count;
  }

  /** Marks text that shrinking may leave out. */
  String optional(String text) {
    return Markup.optional(name("piece"), text);
  }
}
