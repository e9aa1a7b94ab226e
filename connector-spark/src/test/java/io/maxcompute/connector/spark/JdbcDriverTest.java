package io.maxcompute.connector.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.Emulator;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class JdbcDriverTest extends SparkFixture {
  @Test
  void theVendorsDriverSeesWhatSparkCreated() throws Exception {
    org.junit.jupiter.api.Assumptions.assumeFalse(isSpark4(), "one line of Spark is enough");
    spark.sql(
        "CREATE TABLE mc.demo.made PARTITIONED BY (ds) AS SELECT id, string(id) AS v, 'a' AS ds FROM range(1, 12001)");
    Properties key = new Properties();
    key.putAll(
        Map.of("access_id", Emulator.ACCESS_KEY_ID, "access_key", Emulator.ACCESS_KEY_SECRET));
    try (URLClassLoader isolated =
        new URLClassLoader(driverClassPath(), ClassLoader.getPlatformClassLoader())) {
      Driver driver =
          (Driver)
              isolated.loadClass("com.aliyun.odps.jdbc.OdpsDriver").getConstructor().newInstance();
      try (Connection connection =
              driver.connect(
                  "jdbc:odps:" + emulator.endpoint() + "?project=demo&enableLimit=false", key);
          Statement statement = connection.createStatement()) {
        assertThat(column(connection.getMetaData().getTables(null, null, "%", null), "TABLE_NAME"))
            .contains("made");
        assertThat(
                column(
                    connection.getMetaData().getColumns(null, null, "made", null), "COLUMN_NAME"))
            .containsExactly("id", "v", "ds");
        assertThat(
                column(
                    statement.executeQuery(
                        "SELECT id FROM made WHERE ds = 'a' ORDER BY id LIMIT 20000"),
                    "id"))
            .isEqualTo(sequence(1, 12_000).stream().map(String::valueOf).toList());
      }
    }
  }

  /** The driver and the older SDK that it needs, then the general libraries of this class path. */
  private static URL[] driverClassPath() throws IOException {
    List<File> jars = new ArrayList<>(List.of(new File("target/jdbc-driver").listFiles()));
    Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(File::new)
        .filter(jar -> !jar.getName().startsWith("odps-"))
        .forEach(jars::add);
    List<URL> urls = new ArrayList<>();
    for (File jar : jars) {
      urls.add(jar.toURI().toURL());
    }
    return urls.toArray(URL[]::new);
  }

  private static List<String> column(ResultSet rows, String name) throws SQLException {
    List<String> values = new ArrayList<>();
    while (rows.next()) {
      values.add(rows.getString(name));
    }
    return values;
  }
}
