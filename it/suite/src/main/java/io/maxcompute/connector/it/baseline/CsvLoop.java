package io.maxcompute.connector.it.baseline;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.aliyun.odps.Column;
import com.aliyun.odps.data.Record;
import com.aliyun.odps.data.RecordReader;
import com.aliyun.odps.data.RecordWriter;
import com.aliyun.odps.tunnel.TableTunnel;
import com.aliyun.odps.tunnel.TunnelException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.List;

/** A plain loop between a bar-separated file, with no quotes or NULLs, and the SDK's records. */
public final class CsvLoop {
  private CsvLoop() {}

  /** Takes {@code upload FILE TABLE} or {@code download TABLE FILE}. */
  public static void main(String[] args) throws IOException, TunnelException {
    if (args[0].equals("upload")) {
      upload(Path.of(args[1]), args[2]);
    } else {
      download(args[1], Path.of(args[2]));
    }
  }

  private static void upload(Path file, String table) throws IOException, TunnelException {
    TableTunnel.UploadSession session = Sdk.overwrite(table);
    List<Column> columns = session.getSchema().getColumns();
    Record record = session.newRecord();
    try (BufferedReader in = Files.newBufferedReader(file);
        RecordWriter out = session.openRecordWriter(0)) {
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        String[] fields = line.split("\\|", -1);
        for (int i = 0; i < fields.length; i++) {
          record.set(i, parse(columns.get(i), fields[i]));
        }
        out.write(record);
      }
    }
    session.commit();
  }

  private static Object parse(Column column, String text) {
    return switch (column.getTypeInfo().getOdpsType()) {
      case BIGINT -> Long.valueOf(text);
      case INT -> Integer.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      default -> text;
    };
  }

  private static void download(String table, Path file) throws IOException, TunnelException {
    TableTunnel.DownloadSession session = Sdk.download(table);
    StringBuilder line = new StringBuilder();
    try (RecordReader in = session.openRecordReader(0, session.getRecordCount());
        Writer out = Files.newBufferedWriter(file)) {
      for (Record record = in.read(); record != null; record = in.read()) {
        line.setLength(0);
        for (int i = 0; i < record.getColumnCount(); i++) {
          line.append(i == 0 ? "" : "|").append(text(record.get(i)));
        }
        out.append(line.append('\n'));
      }
    }
  }

  private static String text(Object value) {
    if (value instanceof BigDecimal decimal) {
      return decimal.setScale(2).toString();
    }
    return value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
  }
}
