package io.maxcompute.connector.emulator;

import static io.maxcompute.connector.emulator.Emulator.row;
import static org.assertj.core.api.Assertions.assertThat;

import com.aliyun.odps.Column;
import com.aliyun.odps.TableSchema;
import com.aliyun.odps.commons.proto.ProtobufRecordStreamWriter;
import com.aliyun.odps.data.ArrayRecord;
import com.aliyun.odps.tunnel.TableTunnel.UploadSession;
import com.aliyun.odps.tunnel.io.TunnelRecordReader;
import com.aliyun.odps.tunnel.io.TunnelRecordWriter;
import com.aliyun.odps.type.TypeInfoFactory;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.BlockSize;
import org.apache.commons.compress.compressors.lz4.FramedLZ4CompressorOutputStream.Parameters;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What the vendor's other clients send or expect, and its Java writers do not. */
class OtherEncodersTest {
  @RegisterExtension static final EmulatorExtension emulator = new EmulatorExtension();

  private final Sdk sdk = new Sdk(emulator);

  @Test
  void takesLz4WithLinkedBlocksAndChecksThem() throws Exception {
    emulator.sql("CREATE TABLE t (v STRING)");
    byte[] noise = new byte[2500];
    new Random(1).nextBytes(noise);
    // Each row matches the one before it, so that matches cross the ends of blocks.
    List<String> values = Collections.nCopies(30, HexFormat.of().formatHex(noise));
    ByteArrayOutputStream frame = new ByteArrayOutputStream();
    try (OutputStream out =
        new FramedLZ4CompressorOutputStream(
            frame, new Parameters(BlockSize.K64, true, true, true))) {
      out.write(records(values));
    }
    UploadSession upload = sdk.upload("t");
    byte[] body = frame.toByteArray();

    assertThat(put(upload, "x-lz4-frame", body)).isEqualTo(200);
    assertThat(put(upload, "x-lz4-frame", Arrays.copyOf(body, body.length - 1))).isEqualTo(400);
    body[body.length - 1] ^= 1;
    assertThat(put(upload, "x-lz4-frame", body)).isEqualTo(400);
    upload.commit();
    assertThat(emulator.rows("t")).extracting(row -> row.get(0)).isEqualTo(values);
  }

  @Test
  void takesDecimalsWithAnExponent() throws Exception {
    emulator.sql("CREATE TABLE t (v DECIMAL(12,8))");
    UploadSession upload = sdk.upload("t");

    assertThat(put(upload, "", records(List.of("1E+3", "-1.5E-7", "0E-18")))).isEqualTo(200);
    assertThat(put(upload, "", records(List.of("1E+4")))).isEqualTo(500);
    upload.commit();
    assertThat(emulator.rows("t"))
        .containsExactly(
            row(new BigDecimal("1000.00000000")),
            row(new BigDecimal("-0.00000015")),
            row(new BigDecimal("0.00000000")));
  }

  @Test
  void reportsMetricsOfWritesAndReads() throws Exception {
    emulator.sql("CREATE TABLE t (id BIGINT)");
    UploadSession upload = sdk.upload("t");
    TunnelRecordWriter writer = (TunnelRecordWriter) upload.openRecordWriter(0);
    writer.write(upload.newRecord());
    writer.close();
    upload.commit();
    TunnelRecordReader reader = sdk.download("t").openRecordReader(0, 1);

    assertThat(Sdk.drain(reader)).hasSize(1);
    assertThat(reader.getMetrics().toString()).containsPattern("serverTotalCost=[1-9]");
    assertThat(writer.getMetrics().toString()).containsPattern("serverTotalCost=[1-9]");
  }

  private int put(UploadSession upload, String encoding, byte[] body) throws Exception {
    return sdk.put(
        "/tables/t",
        Map.of("uploadid", upload.getId(), "blockid", "0"),
        encoding.isEmpty() ? Map.of() : Map.of("Content-Encoding", encoding),
        body);
  }

  /** Rows of one STRING, which a DECIMAL is too on the wire. */
  private static byte[] records(List<String> values) throws IOException {
    TableSchema schema = new TableSchema();
    schema.addColumn(new Column("v", TypeInfoFactory.STRING));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ProtobufRecordStreamWriter writer =
        new ProtobufRecordStreamWriter(schema, bytes, Sdk.RAW)) {
      for (String value : values) {
        ArrayRecord record = new ArrayRecord(schema);
        record.set(0, value);
        writer.write(record);
      }
    }
    return bytes.toByteArray();
  }
}
