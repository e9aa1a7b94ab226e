package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.aliyun.odps.Column;
import com.aliyun.odps.data.ArrowRecordReader;
import com.aliyun.odps.data.ArrowRecordWriter;
import com.aliyun.odps.data.Binary;
import com.aliyun.odps.data.Char;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.data.SimpleJsonValue;
import com.aliyun.odps.data.SimpleStruct;
import com.aliyun.odps.data.Varchar;
import com.aliyun.odps.tunnel.TableTunnel.DownloadSession;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.io.CompressOption;
import com.aliyun.odps.tunnel.io.CompressOption.CompressAlgorithm;
import com.aliyun.odps.type.StructTypeInfo;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Both formats and every codec, with the vendor's SDK at the other end. */
class WireFormatTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  static final String COLUMNS =
      """
      (b BOOLEAN, ti TINYINT, si SMALLINT, i INT, bi BIGINT, f FLOAT, d DOUBLE, small DECIMAL(10,2),
       big DECIMAL(38,10), s STRING, vc VARCHAR(3), c CHAR(4), j JSON, bin BINARY, dt DATE,
       dtm DATETIME, ts TIMESTAMP, ntz TIMESTAMP_NTZ, a ARRAY<INT>, m MAP<STRING,ARRAY<BIGINT>>,
       st STRUCT<x:INT,y:STRING>)""";
  private static final Instant TIME = Instant.parse("1969-12-31T23:59:59.999999999Z");
  private static final Instant MILLIS = Instant.parse("1900-01-01T00:00:00.123Z");
  private static final LocalDateTime LOCAL = LocalDateTime.parse("2024-02-29T01:02:03.000000004");
  private static final BigDecimal BIG = new BigDecimal("-9999999999999999999999999999.9999999999");
  static final List<Object> FULL =
      row(
          true,
          (byte) -128,
          (short) -32768,
          Integer.MIN_VALUE,
          Long.MAX_VALUE,
          1.5f,
          -1e-300,
          new BigDecimal("-0.05"),
          BIG,
          "東京",
          "a€c",
          "é   ",
          "{\"a\":1}",
          new byte[] {0, -1},
          LocalDate.of(1, 1, 1),
          MILLIS,
          TIME,
          LOCAL,
          row(1, null),
          Map.of("k", row(null, 2L)),
          row(null, "y"));
  static final List<Object> NULLS = Collections.nCopies(FULL.size(), null);

  private final Sdk sdk = new Sdk(emulator);

  @ParameterizedTest
  @EnumSource(names = {"ODPS_RAW", "ODPS_ZLIB", "ODPS_SNAPPY", "ODPS_LZ4_FRAME", "ODPS_ZSTD"})
  void recordsOfEveryTypeGoUpAndComeDown(CompressAlgorithm algorithm) throws Exception {
    emulator.sql("CREATE TABLE t " + COLUMNS);
    UploadSession upload = sdk.upload("t");
    StructTypeInfo struct = (StructTypeInfo) upload.getSchema().getColumn("st").getTypeInfo();
    Record full = upload.newRecord();
    List<Object> values = new ArrayList<>(FULL);
    values.set(10, new Varchar("a€c"));
    values.set(11, new Char("é"));
    values.set(12, new SimpleJsonValue("{\"a\":1}"));
    values.set(13, new Binary(new byte[] {0, -1}));
    values.set(15, MILLIS.atZone(ZoneId.systemDefault()));
    values.set(20, new SimpleStruct(struct, row(null, "y")));
    full.set(values.toArray());
    try (RecordWriter writer = upload.openRecordWriter(0, Sdk.compression(algorithm))) {
      writer.write(full);
      writer.write(upload.newRecord());
    }
    upload.commit(new Long[] {0L});

    assertThat(emulator.rows("t")).usingRecursiveComparison().isEqualTo(List.of(FULL, NULLS));
    List<List<Object>> read =
        Sdk.drain(sdk.download("t").openRecordReader(0, 2, Sdk.compression(algorithm)));
    values.set(9, "東京".getBytes(UTF_8));
    values.set(11, new Char("é   "));
    assertThat(Arrays.deepToString(read.get(0).toArray()))
        .isEqualTo(Arrays.deepToString(values.toArray()));
    assertThat(read.get(1)).isEqualTo(NULLS);
  }

  @ParameterizedTest
  @EnumSource(names = {"ODPS_RAW", "ODPS_ZLIB", "ODPS_SNAPPY", "ODPS_ARROW_LZ4_FRAME"})
  void arrowBatchesOfEveryTypeComeDownAndGoUp(CompressAlgorithm algorithm) throws Exception {
    emulator.sql("CREATE TABLE t " + COLUMNS + "; CREATE TABLE twin LIKE t");
    List<List<Object>> rows =
        IntStream.range(0, 4200).mapToObj(i -> i % 3 == 0 ? NULLS : FULL).toList();
    emulator.insert("t", rows);
    UploadSession upload = sdk.upload("twin");
    CompressOption compression = Sdk.compression(algorithm);
    List<String> seen = new ArrayList<>();

    try (RootAllocator allocator = new RootAllocator()) {
      ArrowRecordReader reader =
          sdk.download("t").openArrowRecordReader(5, 5000, null, allocator, compression);
      ArrowRecordWriter writer = upload.openArrowRecordWriter(0, compression);
      for (VectorSchemaRoot batch = reader.read(); batch != null; batch = reader.read()) {
        if (seen.isEmpty()) {
          batch
              .getFieldVectors()
              .forEach(v -> seen.add(Arrays.deepToString(new Object[] {v.getObject(0)})));
          assertThat(batch.getFieldVectors()).allMatch(vector -> vector.isNull(1));
        }
        writer.write(batch);
        batch.close();
      }
      writer.close();
      reader.close();
    }
    upload.commit(new Long[] {0L});

    assertThat(String.join("", seen))
        .isEqualTo(
            "[true][-128][-32768][-2147483648][9223372036854775807][1.5][-1.0E-300][-0.05]["
                + BIG
                + "][東京][a€c][é   ][{\"a\":1}][[0, -1]][-719162][1900-01-01T00:00:00.123]"
                + "[1969-12-31T23:59:59.999999999][2024-02-29T01:02:03.000000004][[1,null]]"
                + "[[{\"key\":\"k\",\"value\":[null,2]}]][{\"y\":\"y\"}]");
    assertThat(
            emulator.rows("twin").stream().map(row -> Arrays.deepToString(row.toArray())).toList())
        .isEqualTo(rows.stream().skip(5).map(row -> Arrays.deepToString(row.toArray())).toList());
  }

  @Test
  void recordsFollowTheRequestedColumnOrder() throws Exception {
    emulator.sql("CREATE TABLE t (a BIGINT, b BIGINT, c BIGINT)");
    emulator.insert("t", List.of(row(1, 2, 3)));
    DownloadSession download = sdk.download("t");
    List<Column> columns =
        List.of(download.getSchema().getColumn("c"), download.getSchema().getColumn("a"));

    assertThat(Sdk.drain(download.openRecordReader(0, 1, Sdk.RAW, columns)))
        .containsExactly(row(3L, 1L));
  }

  @Test
  void decimalsKeepTheirValueAsText() throws Exception {
    List<String> texts =
        List.of("0", "10", "-1.5", "0.000001", "999999999999.999999", "-922337203685.47758");
    emulator.sql("CREATE TABLE t (d DECIMAL(18,6), wide DECIMAL)");
    emulator.insert("t", texts.stream().map(text -> row(text, text)).toList());

    assertThat(Sdk.drain(sdk.download("t").openRecordReader(0, 9, Sdk.RAW)))
        .isEqualTo(
            texts.stream().map(text -> row(new BigDecimal(text), new BigDecimal(text))).toList());
  }

  @Test
  void holdsValuesThatNoClientCanWrite() {
    List<Object> odd = row("nan", new byte[] {-1, -2}, Instant.parse("0000-01-01T00:00:00Z"));
    emulator.sql("CREATE TABLE t (d DECIMAL, s STRING, dt DATETIME)");
    emulator.insert("t", List.of(odd));

    assertThat(emulator.rows("t")).usingRecursiveComparison().isEqualTo(List.of(odd));
  }
}
