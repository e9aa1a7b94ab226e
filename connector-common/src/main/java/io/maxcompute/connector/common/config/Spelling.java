package io.maxcompute.connector.common.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;

/** Suggests the known word nearest to a mistyped one. */
public final class Spelling {
  private static final int LONGEST_COMPARED = 128;

  private Spelling() {}

  /** Returns " Did you mean 'x'?", or nothing when no candidate is close. */
  public static String hint(String typed, Collection<String> candidates) {
    String word = fold(typed);
    if (word.length() > LONGEST_COMPARED) {
      return "";
    }
    return candidates.stream()
        .filter(candidate -> isClose(word, fold(candidate)))
        .min(Comparator.comparingInt(candidate -> distance(word, fold(candidate))))
        .map(candidate -> " Did you mean '" + candidate + "'?")
        .orElse("");
  }

  /** Drops what keys may differ in: case and separators. */
  static String fold(String key) {
    return key.strip().toLowerCase(Locale.ROOT).replaceAll("[-_.]", "");
  }

  static boolean isClose(String word, String candidate) {
    boolean contained =
        Math.min(word.length(), candidate.length()) >= 4
            && (word.contains(candidate) || candidate.contains(word));
    return contained || distance(word, candidate) <= Math.max(1, (candidate.length() + 1) / 3);
  }

  private static int distance(String from, String to) {
    int[] costs = new int[to.length() + 1];
    for (int j = 0; j < costs.length; j++) {
      costs[j] = j;
    }
    for (int i = 1; i <= from.length(); i++) {
      int diagonal = costs[0];
      costs[0] = i;
      for (int j = 1; j < costs.length; j++) {
        int replace = diagonal + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
        diagonal = costs[j];
        costs[j] = Math.min(replace, Math.min(costs[j], costs[j - 1]) + 1);
      }
    }
    return costs[to.length()];
  }
}
