package io.maxcompute.connector.examples.spark.demo;

import static java.util.Objects.requireNonNull;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
import static org.apache.spark.sql.functions.trim;
import static org.apache.spark.sql.functions.when;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * A UTF-8 CSV file with a header. Spark's own reader pads short rows and replaces bad bytes, so the
 * file is checked here and handed to Spark as JSON lines.
 */
final class CsvFile {
  private static final List<String> SEPARATORS = List.of(",", ";", "\t", "|");
  private static final int LONGEST_HEADER = 1 << 16;

  private final Path jsonLines = Files.createTempFile("demo", ".json");
  private final List<String> names = new ArrayList<>();
  private final List<CsvColumn> columns = new ArrayList<>();
  private long emptyRows;

  CsvFile(Path file) throws IOException {
    ObjectMapper json = new ObjectMapper();
    try (BufferedReader in = Files.newBufferedReader(file);
        Writer out = Files.newBufferedWriter(jsonLines)) {
      skipByteOrderMark(in);
      CSVParser parser = CSVFormat.DEFAULT.builder().setDelimiter(separator(in)).get().parse(in);
      for (CSVRecord row : parser) {
        if (row.stream().allMatch(String::isBlank)) {
          emptyRows++;
        } else if (names.isEmpty()) {
          seeHeader(row, parser.getCurrentLineNumber());
        } else {
          see(row, parser.getCurrentLineNumber());
          out.write(json.writeValueAsString(Map.of("fields", row.toList())) + "\n");
        }
      }
    } catch (CharacterCodingException e) {
      throw notUtf8();
    } catch (UncheckedIOException e) {
      throw e.getCause() instanceof CharacterCodingException
          ? notUtf8()
          : new IOException(
              "it has a stray or unclosed quote: " + requireNonNull(e.getCause()).getMessage());
    }
    if (names.isEmpty()) {
      throw new IOException("it is empty.");
    }
  }

  Dataset<Row> load(SparkSession spark) {
    System.out.println("The first row is taken as the header.");
    if (emptyRows > 0) {
      System.out.println("Rows without any value are left out: " + emptyRows + ".");
    }
    List<String> nulls = new ArrayList<>(List.of(""));
    if (columns.stream().anyMatch(CsvColumn::showsThatNaMeansNull)) {
      System.out.println("NA is read as NULL, since it stands among numbers or dates.");
      nulls.add(CsvColumn.NOT_AVAILABLE);
    }
    Column[] typed = new Column[names.size()];
    for (int i = 0; i < typed.length; i++) {
      String type = columns.get(i).type();
      Column text = col("fields").getItem(i);
      Column field = type.equals("STRING") ? text : trim(text);
      typed[i] = when(not(field.isInCollection(nulls)), field).cast(type).as(names.get(i));
    }
    return spark.read().schema("fields ARRAY<STRING>").json(jsonLines.toString()).select(typed);
  }

  /** The one that the header has most of, outside quotes. */
  private static String separator(BufferedReader in) throws IOException {
    char[] start = new char[LONGEST_HEADER];
    in.mark(start.length);
    String text = new String(start, 0, Math.max(0, in.read(start)));
    in.reset();
    String header = text.replaceAll("\"[^\"]*\"", "x").strip().lines().findFirst().orElse("");
    return SEPARATORS.stream()
        .max(Comparator.comparingInt(each -> -header.replace(each, "").length()))
        .orElseThrow();
  }

  private void seeHeader(CSVRecord row, long line) throws IOException {
    if (row.size() > 1 && row.stream().skip(1).allMatch(String::isBlank)) {
      throw new IOException(
          "line "
              + line
              + " looks like a title: \""
              + row.get(0)
              + "\". Remove what stands above the header, or name every column.");
    }
    names.addAll(row.toList());
    names.forEach(name -> columns.add(new CsvColumn()));
  }

  private void see(CSVRecord row, long line) throws IOException {
    if (row.size() != names.size()) {
      throw new IOException(
          "line %d has %d fields, and the header has %d. Look for a title above the header, a note below the rows,"
                  .formatted(line, row.size(), names.size())
              + " a separator without quotes, or a quote left open.");
    }
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).see(row.get(i));
    }
  }

  private static void skipByteOrderMark(BufferedReader in) throws IOException {
    in.mark(1);
    if (in.read() != '\uFEFF') {
      in.reset();
    }
  }

  private static IOException notUtf8() {
    return new IOException("it is neither Parquet nor UTF-8 text. Save it as \"CSV UTF-8\".");
  }
}
