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

  /** {@code hex} is the latest version, which is its first byte. */
  public static <T> void checkLatest(StateSerializer<T> serializer, T value, String hex) {
    int version = HEX.parseHex(hex)[0];
    assertThat(serializer.getVersion()).isEqualTo(version);
    assertThat(HEX.formatHex(serializer.serialize(value))).isEqualTo(hex);
    checkReads(serializer, value, hex);
    for (String damaged : List.of(hex + "00", hex.substring(0, hex.length() - 2))) {
      assertThatThrownBy(() -> serializer.deserialize(version, HEX.parseHex(damaged)))
          .hasMessageContaining("damaged");
    }
    assertThatThrownBy(() -> serializer.deserialize(9, HEX.parseHex("09" + hex.substring(2))))
        .hasMessageContaining("version 9");
  }

  public static <T> void checkReads(StateSerializer<T> serializer, T value, String hex) {
    byte[] bytes = HEX.parseHex(hex);
    assertThat(serializer.deserialize(bytes[0], bytes)).isEqualTo(value);
  }

  /** A nested value, after its length. */
  public static String part(String hex) {
    return HEX.toHexDigits(hex.length() / 2) + hex;
  }
}
