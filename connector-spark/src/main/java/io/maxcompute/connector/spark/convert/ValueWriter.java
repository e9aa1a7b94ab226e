package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.batch.ColumnWriter;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;

/** Copies one value of a Spark row or array to a column. */
interface ValueWriter {
  void writeNonNull(SpecializedGetters from, int index, ColumnWriter to);

  static void write(ValueWriter writer, SpecializedGetters from, int index, ColumnWriter to) {
    if (from.isNullAt(index)) {
      to.writeNull();
    } else if (writer instanceof PlainWriter plain) {
      plain.writeNonNull(from, index, to);
    } else {
      writer.writeNonNull(from, index, to);
    }
  }
}
