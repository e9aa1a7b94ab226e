package io.maxcompute.connector.cli.format;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import io.maxcompute.connector.common.write.route.RowSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A whole file with a header, from the search for its layout to its rows. */
public final class FileFuzzer {
  private static final List<Column> COLUMNS =
      McType.parse("struct<id:bigint,v:string,n:decimal(9,2)>").fields();
  private static final List<Column> KEYS = List.of(new Column("ds", McType.STRING));

  private FileFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    byte[] text = Fuzzing.text(input);
    boolean strict = Fuzzing.choose(input, List.of(true, false));
    Map<Integer, String> folders =
        Fuzzing.choose(input, List.of(Map.of(), Map.of(3, "a"), Map.of(1, "x", 3, "a")));
    Notices unheard = (place, notice) -> {};
    BatchBuilder rows = new BatchBuilder(COLUMNS, 8 << 20);
    RowSink sink =
        new RowSink() {
          @Override
          public BatchBuilder beginRow(List<? extends @Nullable String> keys) {
            assertThat(keys.get(0)).isNotEmpty();
            return rows;
          }

          @Override
          public void endRow() {
            rows.endRow();
          }
        };
    try {
      LayoutDetector start =
          new LayoutDetector(
              new Head("text", text, true),
              Fuzzing.dialect(input),
              Columns.concat(COLUMNS, KEYS),
              new HashMap<>(folders),
              new FileRules(true, false, -1, false, false, strict, false, Skip.UNSET, null),
              unheard);
      RecordReader records =
          new RecordReader(new ByteArrayInputStream(text), start.dialect(), "text", 1);
      RowRules rules =
          new RowRules(strict, Skip.YES, Skip.YES, Skip.YES, Skip.UNSET, QuotedMarker.ASK);
      RowParser parser =
          new RowParser(
              COLUMNS,
              KEYS,
              PartitionValues::checkWritable,
              start.read(records),
              Fuzzing.format(null),
              rules,
              unheard);
      while (records.next()) {
        parser.parse(records, Following.END, sink);
      }
    } catch (BadInputException refused) {
      assertThat(refused.getMessage()).startsWith("text");
    }
  }
}
