package io.maxcompute.connector.cli.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.nio.charset.Charset;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How single values are spelled.
 *
 * @param pattern for times, instead of the built-in spellings
 * @param checksText false when text is passed through as bytes
 * @param bareJsonNumbers whether numbers and booleans inside a container are printed without quotes
 * @param trimsDecimals whether a DECIMAL is printed without the zeros at its end
 * @param exactExponents whether the digits that an exponent stands for are known to be zeros
 */
public record ValueFormat(
    ZoneId zone,
    @Nullable DateTimeFormatter pattern,
    Charset charset,
    boolean checksText,
    Binary binary,
    boolean exponential,
    boolean bareJsonNumbers,
    boolean trimsDecimals,
    boolean exactExponents) {
  /** The spellings of BINARY. */
  public enum Binary {
    RAW,
    HEX,
    BASE64
  }

  /** Refuses raw BINARY in a file whose bytes are converted, which would damage it. */
  public void checkCarries(List<Column> columns, Charset fileCharset) {
    for (Column column : columns) {
      if (binary == Binary.RAW && !fileCharset.equals(UTF_8) && holdsBinary(column.type())) {
        throw new MaxComputeException(
            "Cannot keep the bytes of column %s (%s) in %s text. Give --binary-format hex or base64."
                .formatted(column.name(), column.type(), fileCharset));
      }
    }
  }

  private static boolean holdsBinary(McType type) {
    return type.kind() == McType.Kind.BINARY
        || type.children().stream().anyMatch(child -> holdsBinary(child.type()));
  }
}
