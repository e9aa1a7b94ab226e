package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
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
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The vendor's JDBC driver, on the older SDK that it was built with. */
@Timeout(120)
class JdbcDriverTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  @Test
  void listsTablesAndColumnsAndReadsPastTenThousandRows() throws Exception {
    emulator.sql("CREATE TABLE t (id BIGINT, price DECIMAL(9,2)) PARTITIONED BY (ds STRING)");
    emulator.generate("t", "ds=a", 12_000, i -> row(i, BigDecimal.valueOf(i, 2)));
    String url =
        DocumentationTest.manual()
            .lines()
            .filter(line -> line.startsWith("jdbc:"))
            .findFirst()
            .orElseThrow();
    Properties login = new Properties();
    login.putAll(Map.of("user", Emulator.ACCESS_KEY_ID, "password", Emulator.ACCESS_KEY_SECRET));

    try (URLClassLoader loader = driverLoader()) {
      Driver driver =
          (Driver)
              loader.loadClass("com.aliyun.odps.jdbc.OdpsDriver").getConstructor().newInstance();
      try (Connection connection =
              driver.connect(url.replace(":8080", ":" + emulator.port()), login);
          Statement statement = connection.createStatement()) {
        assertThat(
                column(connection.getMetaData().getTables(null, "demo", "%", null), "TABLE_NAME"))
            .containsExactly("t");
        assertThat(
                column(connection.getMetaData().getColumns(null, "demo", "t", "%"), "COLUMN_NAME"))
            .containsExactly("id", "price", "ds");
        assertThat(column(statement.executeQuery("SELECT * FROM t WHERE ds = 'a'"), "price"))
            .hasSize(12_000)
            .endsWith("119.99");
      }
    }
  }

  /** The driver's own jars, and this class path's general libraries. */
  private static URLClassLoader driverLoader() throws IOException {
    List<Path> jars = new ArrayList<>();
    try (Stream<Path> own = Files.list(Path.of("target/jdbc-driver"))) {
      own.forEach(jars::add);
    }
    Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
        .map(Path::of)
        .filter(jar -> !jar.getFileName().toString().startsWith("odps-"))
        .forEach(jars::add);
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(new URL[0]), ClassLoader.getPlatformClassLoader());
  }

  private static List<String> column(ResultSet rows, String name) throws SQLException {
    List<String> values = new ArrayList<>();
    try (rows) {
      while (rows.next()) {
        values.add(rows.getString(name));
      }
    }
    return values;
  }
}
