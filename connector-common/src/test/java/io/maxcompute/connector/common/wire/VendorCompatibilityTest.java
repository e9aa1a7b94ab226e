package io.maxcompute.connector.common.wire;

import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.type.McType;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.TimeZone;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;

/** The vendor's SDK writes and we read; we write and it reads. */
@PropertyDefaults(tries = 120)
class VendorCompatibilityTest {
  private final TimeZone zone = TimeZone.getDefault();
  private final Locale locale = Locale.getDefault();

  @Provide
  Arbitrary<Sample> records() {
    return Arbitraries.randomValue(random -> new RandomSamples(random).sample(WireFormat.RECORD));
  }

  @Provide
  Arbitrary<Sample> arrow() {
    return Arbitraries.randomValue(random -> new RandomSamples(random).sample(WireFormat.ARROW));
  }

  @Provide
  Arbitrary<Integer> chunkSizes() {
    return Arbitraries.of(1, 8, 16, 17, 1000, 65_536, 1 << 20);
  }

  @Provide
  Arbitrary<String> zones() {
    return Arbitraries.of(
        "Asia/Shanghai", "America/Los_Angeles", "Europe/Istanbul", "Pacific/Apia");
  }

  @Provide
  Arbitrary<String> locales() {
    return Arbitraries.of("tr-TR", "ar-EG", "th-TH-u-nu-thai", "de-DE");
  }

  @AfterProperty
  void restoreDefaults() {
    TimeZone.setDefault(zone);
    Locale.setDefault(locale);
  }

  @Property(seed = "1")
  void readsTheVendorsRecords(@ForAll("records") Sample sample, @ForAll Compression compression)
      throws IOException {
    byte[] body = VendorRecords.write(sample, compression);
    assertThat(sample.decode(WireFormat.RECORD, compression, body)).isEqualTo(sample.rows());
  }

  @Property(seed = "2")
  void vendorReadsOurRecords(
      @ForAll("records") Sample sample,
      @ForAll Compression compression,
      @ForAll @IntRange(min = 1, max = 50) int batchRows)
      throws IOException {
    byte[] body = sample.encode(WireFormat.RECORD, compression, batchRows);
    assertThat(VendorRecords.read(sample.columns(), compression, body)).isEqualTo(sample.rows());
  }

  @Property(seed = "3")
  void recordBytesEqualTheVendorsInAnyZoneAndLocale(
      @ForAll("records") Sample sample,
      @ForAll("zones") String zoneId,
      @ForAll("locales") String language)
      throws IOException {
    restoreDefaults();
    byte[] expected = VendorRecords.write(sample, Compression.NONE);
    TimeZone.setDefault(TimeZone.getTimeZone(zoneId));
    Locale.setDefault(Locale.forLanguageTag(language));
    assertThat(sample.encode(WireFormat.RECORD, Compression.NONE, 7)).isEqualTo(expected);
    assertThat(sample.decode(WireFormat.RECORD, Compression.NONE, expected))
        .isEqualTo(sample.rows());
  }

  @Property(seed = "4")
  void readsTheVendorsArrow(
      @ForAll("arrow") Sample sample,
      @ForAll Compression compression,
      @ForAll @IntRange(min = 5, max = 50) int batchRows,
      @ForAll("chunkSizes") int chunkSize)
      throws IOException {
    byte[] body = VendorArrow.write(sample, compression, batchRows, chunkSize);
    assertThat(sample.decode(WireFormat.ARROW, compression, body)).isEqualTo(sample.rows());
  }

  @Property(seed = "5")
  void vendorReadsOurArrow(
      @ForAll("arrow") Sample sample,
      @ForAll Compression compression,
      @ForAll @IntRange(min = 1, max = 50) int batchRows)
      throws IOException {
    byte[] body = sample.encode(WireFormat.ARROW, compression, batchRows);
    assertThat(VendorArrow.read(sample.columns(), compression, body)).isEqualTo(sample.rows());
  }

  @Property(seed = "6")
  void spooledArrowBecomesTheVendorsRecords(
      @ForAll("arrow") Sample sample, @ForAll Compression compression) throws IOException {
    byte[] body =
        sample.transcode(
            sample.spool(WireFormat.ARROW, 9), WireFormat.ARROW, WireFormat.RECORD, compression);
    assertThat(VendorRecords.read(sample.columns(), compression, body)).isEqualTo(sample.rows());
  }

  @Property(seed = "7")
  void valuesLongerThanEveryBufferPassBothWays(@ForAll Compression compression) throws IOException {
    byte[] noise = new byte[700_000];
    new Random(7).nextBytes(noise);
    Sample sample =
        new Sample(
            List.of(new Column("v", McType.BINARY), new Column("n", McType.INT)),
            Stream.of(noise, new byte[900_000], new byte[1])
                .map(bytes -> List.<Object>of(ByteBuffer.wrap(bytes), bytes.length))
                .toList());
    assertThat(
            sample.decode(WireFormat.RECORD, compression, VendorRecords.write(sample, compression)))
        .isEqualTo(sample.rows());
    assertThat(
            sample.decode(
                WireFormat.ARROW, compression, VendorArrow.write(sample, compression, 2, 65_536)))
        .isEqualTo(sample.rows());
    assertThat(
            VendorRecords.read(
                sample.columns(), compression, sample.encode(WireFormat.RECORD, compression, 2)))
        .isEqualTo(sample.rows());
    assertThat(
            VendorArrow.read(
                sample.columns(), compression, sample.encode(WireFormat.ARROW, compression, 2)))
        .isEqualTo(sample.rows());
  }
}
