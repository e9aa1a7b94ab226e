package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The connector as it runs on a Spark that has changed the class through which filters come. */
class PublicFiltersTest extends SparkFixture {
  /** Loads the Spark adapter anew, and hides that class from it. */
  private static final class WithoutFileScanBuilder extends URLClassLoader {
    WithoutFileScanBuilder() {
      super(
          new URL[] {MaxComputeCatalog.class.getProtectionDomain().getCodeSource().getLocation()},
          MaxComputeCatalog.class.getClassLoader());
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (name.endsWith(".FileScanBuilder")) {
        throw new ClassNotFoundException(name);
      }
      if (!name.startsWith("io.maxcompute.connector.spark.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded == null ? findClass(name) : loaded;
    }
  }

  private static final ClassLoader LOADER = new WithoutFileScanBuilder();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      ds = 'b'                                | 2     | 1
      'a' < ds AND id > 0                     | 2 3   | 2
      ds IN ('a', 'c', NULL)                  | 1 3   | 2
      NOT (ds IN ('a', 'c') OR id = 7)        | 2     | 1
      NOT (ds <=> 'a')                        | 2 3   | 3
      ds = 'a' AND id = 1 OR ds = 'c'         | 1 3   | 2
      ds = 'a' OR id = 2                      | 1 2   | 3
      reverse(ds) = 'b'                       | 2     | 3
      """)
  void plainComparisonsStillPruneAndEveryResultIsRight(
      String condition, String expected, int sessions) {
    insert("p", "ds=a", 1, 1);
    insert("p", "ds=b", 2, 2);
    insert("p", "ds=c", 3, 3);
    Thread thread = Thread.currentThread();
    ClassLoader usual = thread.getContextClassLoader();
    thread.setContextClassLoader(LOADER);
    try {
      spark.sql("USE mc");
    } finally {
      thread.setContextClassLoader(usual);
    }

    try (CapturedLog log = new CapturedLog()) {
      assertThat(sql("SELECT id FROM mc.demo.p WHERE " + condition))
          .containsExactlyInAnyOrder(expected.split(" "));
      assertThat(log.text()).contains("only plain comparisons prune");
    }
    assertThat(openedPartitions()).hasSize(sessions);
  }
}
