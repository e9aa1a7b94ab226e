package io.maxcompute.connector.flink.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.junit.jupiter.api.Test;

/** Fails when a release of Flink changes the frames that tell a REPLACE from a DROP. */
class PlannerStackTest {
  private final List<String> calls = new ArrayList<>();

  /** Notes what the stack says, and ends the statement before it starts a job. */
  private final GenericInMemoryCatalog catalog =
      new GenericInMemoryCatalog("spy", "db") {
        @Override
        public void dropTable(ObjectPath path, boolean ignoreIfNotExists) {
          calls.add(
              "implicit=%s, fromQuery=%s"
                  .formatted(
                      PlannerStack.isDroppingImplicitly(), PlannerStack.isDefiningFromQuery()));
          throw new IllegalStateException("seen");
        }
      };

  @Test
  void onlyADropThatWasAskedForIsExplicit() {
    TableEnvironment tables = TableEnvironment.create(EnvironmentSettings.inBatchMode());
    tables.registerCatalog("spy", catalog);
    tables.useCatalog("spy");
    tables.executeSql("CREATE TABLE t (id INT) WITH ('connector' = 'blackhole')");
    String query = " t WITH ('connector' = 'blackhole') AS SELECT 1 AS id";

    for (String statement :
        List.of("DROP TABLE t", "REPLACE TABLE" + query, "CREATE OR REPLACE TABLE" + query)) {
      assertThatThrownBy(() -> tables.executeSql(statement)).hasStackTraceContaining("seen");
    }
    assertThatThrownBy(() -> catalog.dropTable(new ObjectPath("db", "t"), false))
        .hasMessage("seen");

    assertThat(calls)
        .containsExactly(
            "implicit=false, fromQuery=false",
            "implicit=true, fromQuery=true",
            "implicit=true, fromQuery=true",
            "implicit=false, fromQuery=false");
  }
}
