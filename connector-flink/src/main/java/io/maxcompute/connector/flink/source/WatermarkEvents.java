package io.maxcompute.connector.flink.source;

import org.apache.flink.api.connector.source.SourceEvent;

/** How the readers of a stream and its enumerator agree on a watermark. */
final class WatermarkEvents {
  /** A reader has run out of splits, and its rows call for this watermark. */
  record Proposed(long watermark) implements SourceEvent {}

  /** Every partition that was ready has been read, so the readers may emit this watermark. */
  record Released(long watermark) implements SourceEvent {}

  private WatermarkEvents() {}
}
