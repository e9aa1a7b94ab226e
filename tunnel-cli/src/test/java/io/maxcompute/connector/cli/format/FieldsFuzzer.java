package io.maxcompute.connector.cli.format;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Records depend neither on where the reader's buffer ends, nor on whether they are skipped. */
public final class FieldsFuzzer {
  private static final int FIRST_BUFFER = 16 * 1024;

  private FieldsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    Dialect dialect = Fuzzing.dialect(input);
    byte[] text = Fuzzing.text(input);
    int beforeEnd = Math.floorMod(Arrays.hashCode(input), Math.min(text.length, 4096) + 1);
    assertThat(records(FIRST_BUFFER - beforeEnd, text, dialect))
        .isEqualTo(records(8, text, dialect));
  }

  /** The records of the text, which starts at this offset. The last entry tells a refusal. */
  private static List<Object> records(int offset, byte[] text, Dialect dialect) throws IOException {
    byte[] terminator = dialect.terminator();
    byte[] file = new byte[offset + text.length];
    Arrays.fill(file, (byte) 'x');
    System.arraycopy(terminator, 0, file, offset - terminator.length, terminator.length);
    System.arraycopy(text, 0, file, offset, text.length);
    RecordReader reader = new RecordReader(new ByteArrayInputStream(file), dialect, "text", 1);
    RecordReader skipper = new RecordReader(new ByteArrayInputStream(file), dialect, "text", 1);
    List<Object> records = new ArrayList<>();
    try {
      while (reader.next()) {
        if (!skipper.skip()
            || skipper.offset() != reader.offset()
            || skipper.nextLine() != reader.nextLine()) {
          throw new AssertionError("Skipping differs at " + reader.place());
        }
        Following next =
            reader.lookAhead(fields -> fields.firstWithText() < 0 ? null : Following.DATA);
        if (reader.line() > 1) {
          records.add(List.of(reader.line(), next, reader.fields().texts()));
        }
      }
    } catch (BadInputException refused) {
      records.add(refused.getMessage());
    }
    return records;
  }
}
