package io.maxcompute.connector.examples.spark.demo;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds a type that holds every value of a column exactly, so "007" stays text. */
final class CsvColumn {
  static final String NOT_AVAILABLE = "NA";

  private static final Pattern PADDING = Pattern.compile("^ +| +$");
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(?:\\.(\\d+))?");
  private static final Pattern DATE = Pattern.compile("[1-9]\\d{3}-\\d\\d-\\d\\d");

  private boolean numbers;
  private boolean dates;
  private boolean text;
  private boolean notAvailable;
  private int wholeDigits;
  private int fractionDigits;

  void see(String field) {
    if (text) {
      return;
    }
    String value = PADDING.matcher(field).replaceAll("");
    if (value.isEmpty()) {
      return;
    }
    Matcher number = NUMBER.matcher(value);
    if (value.equals(NOT_AVAILABLE)) {
      notAvailable = true;
    } else if (number.matches()) {
      numbers = true;
      wholeDigits = Math.max(wholeDigits, number.end(1) - number.start(1));
      fractionDigits = Math.max(fractionDigits, number.end(2) - number.start(2));
    } else if (isDate(value)) {
      dates = true;
    } else {
      text = true;
    }
  }

  String type() {
    int digits = wholeDigits + fractionDigits;
    if (text || numbers == dates || digits > 38 || fractionDigits > 18) {
      return "STRING";
    } else if (dates) {
      return "DATE";
    }
    return fractionDigits == 0 && digits <= 18
        ? "BIGINT"
        : "DECIMAL(" + digits + "," + fractionDigits + ")";
  }

  /** "NA" among numbers or dates can only mean a missing value. Among text it may be Namibia. */
  boolean showsThatNaMeansNull() {
    return notAvailable && !type().equals("STRING");
  }

  private static boolean isDate(String value) {
    try {
      return DATE.matcher(value).matches() && LocalDate.parse(value).toString().equals(value);
    } catch (DateTimeException e) {
      return false;
    }
  }
}
