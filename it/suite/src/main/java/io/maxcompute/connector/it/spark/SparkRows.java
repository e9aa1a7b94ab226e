package io.maxcompute.connector.it.spark;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import scala.collection.Iterator;

/** Turns Spark's rows into the plain Java values that the emulator uses. */
final class SparkRows {
  private SparkRows() {}

  static List<@Nullable Object> fields(Row row) {
    List<@Nullable Object> fields = new ArrayList<>();
    for (int i = 0; i < row.length(); i++) {
      fields.add(plain(row.get(i)));
    }
    return fields;
  }

  private static @Nullable Object plain(@Nullable Object value) {
    if (value instanceof Row row) {
      return fields(row);
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (Iterator<? extends scala.Tuple2<?, ?>> each = map.iterator(); each.hasNext(); ) {
        scala.Tuple2<?, ?> entry = each.next();
        entries.put(plain(entry._1()), plain(entry._2()));
      }
      return entries;
    } else if (value instanceof scala.collection.Seq<?> sequence) {
      List<@Nullable Object> elements = new ArrayList<>();
      for (Iterator<?> each = sequence.iterator(); each.hasNext(); ) {
        elements.add(plain(each.next()));
      }
      return elements;
    }
    return value;
  }
}
