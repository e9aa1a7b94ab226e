package io.maxcompute.connector.examples.spark.demo;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.not;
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
  private final Path jsonLines = Files.createTempFile("demo", ".json");
  private final List<String> names = new ArrayList<>();
  private final List<CsvColumn> columns = new ArrayList<>();

  CsvFile(Path file) throws IOException {
    ObjectMapper json = new ObjectMapper();
    try (BufferedReader in = Files.newBufferedReader(file);
        Writer out = Files.newBufferedWriter(jsonLines)) {
      skipByteOrderMark(in);
      checkSeparator(in);
      CSVParser parser = CSVFormat.DEFAULT.parse(in);
      for (CSVRecord row : parser) {
        if (names.isEmpty()) {
          names.addAll(row.toList());
          names.forEach(name -> columns.add(new CsvColumn()));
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
          : new IOException("it has a stray or unclosed quote: " + e.getCause().getMessage());
    }
    if (names.isEmpty()) {
      throw new IOException("it is empty.");
    }
  }

  Dataset<Row> load(SparkSession spark) {
    List<String> nulls = new ArrayList<>(List.of(""));
    if (columns.stream().anyMatch(CsvColumn::showsThatNaMeansNull)) {
      System.out.println("NA is read as NULL, since it stands among numbers or dates.");
      nulls.add(CsvColumn.NOT_AVAILABLE);
    }
    Column[] typed = new Column[names.size()];
    for (int i = 0; i < typed.length; i++) {
      Column field = col("fields").getItem(i);
      typed[i] =
          when(not(field.isInCollection(nulls)), field)
              .cast(columns.get(i).type())
              .as(names.get(i));
    }
    return spark.read().schema("fields ARRAY<STRING>").json(jsonLines.toString()).select(typed);
  }

  private static void checkSeparator(BufferedReader in) throws IOException {
    char[] start = new char[4096];
    in.mark(start.length);
    String first = new String(start, 0, Math.max(0, in.read(start))).lines().findFirst().orElse("");
    in.reset();
    if (first.matches("[^,]*[;\t|][^,]*")) {
      throw new IOException(
          "its first line has no comma, but a semicolon, tab or bar. Save it with commas as the separator.");
    }
  }

  private void see(CSVRecord row, long line) throws IOException {
    if (row.size() != names.size()) {
      throw new IOException(
          "line "
              + line
              + " has "
              + row.size()
              + " fields, and the header has "
              + names.size()
              + ". Look for a title above the header, a comma without quotes, or a quote left open.");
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
