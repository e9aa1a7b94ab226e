package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.aliyun.odps.PartitionSpec;
import com.aliyun.odps.tunnel.TableTunnel;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dropping and changing columns, through the vendor's SDK. */
class AlterColumnsTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @BeforeEach
  void createTables() {
    emulator.sql(
        """
        CREATE TABLE t (a BIGINT, b STRING, c BIGINT) PARTITIONED BY (ds STRING);
        CREATE TABLE k (id BIGINT NOT NULL, v STRING, PRIMARY KEY (id)) TBLPROPERTIES ('transactional'='true');
        CREATE TABLE c (id BIGINT, v STRING) CLUSTERED BY (id) INTO 2 BUCKETS""");
    emulator.insert("t", "ds=1", List.of(row(1, "x", 2)));
  }

  @Test
  void aDroppedColumnsValuesDoNotComeBackWithItsName() throws Exception {
    emulator.behaviour().schemaEvolution(true);
    com.aliyun.odps.Table table = sdk.odps.tables().get("t");

    table.dropColumns(List.of("b"));
    table.changeColumnName("c", "d");
    sdk.sql("ALTER TABLE t ADD COLUMNS (b STRING);");
    sdk.sql("ALTER TABLE t CHANGE COLUMN d COMMENT 'was c';");

    assertThat(emulator.sql("SELECT a, b, d FROM t")).containsExactly(row(1L, null, 2L));
    assertThat(sdk.odps.tables().get("t").getSchema().getColumn(1).getComment()).isEqualTo("was c");
  }

  @Test
  void aSessionDoesNotOutliveADroppedColumn() throws Exception {
    TableTunnel.UploadSession session =
        sdk.tunnel.createUploadSession("demo", "t", new PartitionSpec("ds=1"));
    emulator.sql("ALTER TABLE t DROP COLUMNS c; ALTER TABLE t ADD COLUMNS (c BIGINT)");

    assertThatThrownBy(session::commit).hasMessageContaining("TableModified");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      t DROP COLUMNS b                             | schema evolution is not enabled
      t ADD COLUMNS (e ARRAY<STRING>)              | schema evolution is not enabled
      t DROP COLUMNS ds                            | partition column ds
      t CHANGE COLUMN a RENAME TO ds               | column repeated
      k CHANGE COLUMN id RENAME TO n               | cannot rename column id
      c DROP COLUMNS id                            | cannot drop column id
      t SET TBLPROPERTIES ('transactional'='true') | fixed when
      t CHANGE COLUMN a a STRING                   | does not implement
      """)
  void refuses(String change, String message) {
    assertThatThrownBy(() -> sdk.sql("ALTER TABLE " + change + ";")).hasMessageContaining(message);
    assertThat(emulator.columns("t")).hasSize(4);
  }
}
