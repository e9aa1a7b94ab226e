package io.maxcompute.connector.it.chaos;

/** How a run ended. All but the last are allowed. */
public enum Outcome {
  EXACT("succeeded, with exactly the expected rows"),
  UNCHANGED("failed in an outage, and changed nothing"),
  UNKNOWN("failed in an outage as 'outcome unknown', with all of the rows or none"),
  PARTLY_PUBLISHED("failed in an outage after publishing, and said exactly what"),
  VIOLATION("lost, doubled or changed rows, or failed without cause");

  final String meaning;

  Outcome(String meaning) {
    this.meaning = meaning;
  }
}
