package io.maxcompute.connector.it.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.it.chaos.Contents.Entry;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An overwrite replaces partitions a and b, and empties c. */
class FailureCheckTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a1 b2 c3 | It failed. | UNCHANGED
          a1 b2 c3 | outcome unknown | UNKNOWN
          a4 b5 c3 | outcome unknown | UNKNOWN
          a4 b2 c3 | Published: [a]. Unknown: []. Not published: [b] | PARTLY_PUBLISHED
          a4 b5 c3 | Published: [a]. Unknown: [b]. Not published: [] | PARTLY_PUBLISHED
          a4 b5 c3 | are published, but these may still hold old rows: [c] | PARTLY_PUBLISHED
          a4 b5 | are published, but could not be checked afterwards | PARTLY_PUBLISHED
          """)
  void allowsATableThatIsAsTheErrorSays(String found, String error, Outcome outcome) {
    assertThat(check(found, error).verify()).isEqualTo(outcome);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a4 b5 | It failed.
          a1 a1 b2 c3 | It failed.
          a1 b2 | It failed.
          a4 b2 c3 | outcome unknown
          a1 b2 c3 | are published, but could not be checked afterwards
          a4 b5 c3 | Published: [a]. Unknown: []. Not published: [b]
          a1 b2 c3 | Published: [a]. Unknown: [b]. Not published: []
          a4 b2 | Published: [a]. Unknown: [b]. Not published: []
          a4 b2 c3 | are published, but these may still hold old rows: [c]
          """)
  void refusesAnyOtherTable(String found, String error) {
    assertThatThrownBy(check(found, error)::verify).isInstanceOf(AssertionError.class);
  }

  private static FailureCheck check(String found, String error) {
    return new FailureCheck(table("a1 b2 c3"), table("a4 b5"), table(found), error);
  }

  private static Contents table(String rows) {
    Contents contents = new Contents();
    for (String row : rows.split(" ")) {
      contents.add(row.substring(0, 1), new Entry(Long.parseLong(row.substring(1)), ""));
    }
    return contents;
  }
}
