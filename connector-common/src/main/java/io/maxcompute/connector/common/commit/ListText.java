package io.maxcompute.connector.common.commit;

import java.util.Collection;
import java.util.stream.Collectors;

/** Lists things in a message. */
public final class ListText {
  private static final int SHOWN = 10;

  private ListText() {}

  /** The first few, and how many more. */
  public static String abridged(Collection<?> items) {
    String shown =
        items.stream().limit(SHOWN).map(Object::toString).collect(Collectors.joining("; "));
    return items.size() > SHOWN ? shown + "; and " + (items.size() - SHOWN) + " more" : shown;
  }

  /** Every one, for lists that the user must act on. */
  public static String full(Collection<?> items) {
    return items.stream().map(Object::toString).collect(Collectors.joining("; ", "[", "]"));
  }
}
