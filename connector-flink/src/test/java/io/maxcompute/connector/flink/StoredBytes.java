package io.maxcompute.connector.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HexFormat;
import java.util.List;

/** Holds a serializer to the bytes that users have in savepoints. Add versions; never edit one. */
public final class StoredBytes {
  /** Partition {@code ds=a} of table {@code p.s.t}. */
  public static final String TARGET_V1 = "000170" + "000173" + "000174" + "0100026473000161";

  private static final HexFormat HEX = HexFormat.of();

  private StoredBytes() {}

  public static <T> void checkVersionOne(StateSerializer<T> serializer, T value, String hex) {
    assertThat(serializer.getVersion()).isOne();
    assertThat(HEX.formatHex(serializer.serialize(value))).isEqualTo(hex);
    assertThat(serializer.deserialize(1, HEX.parseHex(hex))).isEqualTo(value);
    for (String damaged : List.of(hex + "00", hex.substring(0, hex.length() - 2))) {
      assertThatThrownBy(() -> serializer.deserialize(1, HEX.parseHex(damaged)))
          .hasMessageContaining("damaged");
    }
    assertThatThrownBy(() -> serializer.deserialize(2, HEX.parseHex("02" + hex.substring(2))))
        .hasMessageContaining("version 2");
  }

  /** A nested value, after its length. */
  public static String part(String hex) {
    return HEX.toHexDigits(hex.length() / 2) + hex;
  }
}
