package io.maxcompute.connector.examples.spark.demo;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.year;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;

/** Writes a user's CSV or Parquet file to a table, reads it back, and compares. */
public final class FileDemo {
  private static final String TABLE = "my_file";

  private FileDemo() {}

  public static void main(String[] args) {
    boolean passed = false;
    try {
      passed = roundTrip(withTableNames(read(Path.of(args[0]))));
    } catch (Exception e) {
      System.out.println("Cannot load " + args[0] + ": " + reason(e));
    }
    System.exit(passed ? 0 : RoundTrip.EXPLAINED);
  }

  private static Dataset<Row> read(Path file) throws IOException {
    if (!isParquet(file)) {
      CsvFile csv = new CsvFile(file);
      return csv.load(RoundTrip.startSpark());
    }
    // Spark takes a path as a pattern, and skips names that start with '_' or '.'.
    Path link = Files.createTempDirectory("demo").resolve("file.parquet");
    SparkSession spark = RoundTrip.startSpark();
    return spark.read().parquet(Files.createSymbolicLink(link, file).toString());
  }

  private static boolean isParquet(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      return true;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return new String(in.readNBytes(4), ISO_8859_1).equals("PAR1");
    }
  }

  private static boolean roundTrip(Dataset<Row> source) throws TableAlreadyExistsException {
    RoundTrip trip = new RoundTrip(source, TABLE);
    trip.createTable();
    System.out.println(
        "Created " + TABLE + " (" + source.schema().toDDL().replaceAll(",(?![\\d ])", ", ") + ").");
    try {
      trip.write();
    } catch (Exception refusal) {
      System.out.println("Refused: " + reason(refusal));
      long left = source.sparkSession().read().format("maxcompute").load(TABLE).count();
      System.out.println("The table holds " + left + " rows.");
      Dataset<Row> rest = source.where(timesInRange(source));
      if (rest.count() < source.count()) {
        System.out.println("\nAgain, without the rows whose year is beyond 9999 or before 1:");
        RoundTrip second = new RoundTrip(rest, TABLE);
        second.write();
        showAndCheck(second);
      }
      return false;
    }
    return showAndCheck(trip);
  }

  private static boolean showAndCheck(RoundTrip trip) {
    Dataset<Row> stored = trip.read();
    stored.show(5, 26);
    return trip.check(stored);
  }

  private static Column timesInRange(Dataset<Row> source) {
    Column inRange = lit(true);
    for (StructField field : source.schema().fields()) {
      if (List.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType)
          .contains(field.dataType())) {
        Column time = col(field.name());
        inRange = inRange.and(time.isNull().or(year(time).between(1, 9999)));
      }
    }
    return inRange;
  }

  /** MaxCompute's column names are letters, digits and underscores, and ignore case. */
  private static Dataset<Row> withTableNames(Dataset<Row> source) {
    List<String> names = new ArrayList<>();
    for (String original : source.columns()) {
      String words =
          original.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", " ").strip().replace(' ', '_');
      String name = words.isEmpty() ? "column_" + (names.size() + 1) : words;
      name = name.replaceFirst("^(?=\\d)", "c_");
      while (names.contains(name)) {
        name += "_" + (names.size() + 1);
      }
      if (!name.equalsIgnoreCase(original)) {
        System.out.println("Column \"" + original + "\" becomes " + name + ".");
      }
      names.add(name);
    }
    return source.toDF(names.toArray(String[]::new));
  }

  /** The connector's own message where there is one, without what Spark wraps around it. */
  private static String reason(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null && !cause.getClass().getName().startsWith("io.maxcompute.")) {
      cause = cause.getCause();
    }
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }
}
