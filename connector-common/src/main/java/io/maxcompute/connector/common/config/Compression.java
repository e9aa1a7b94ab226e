package io.maxcompute.connector.common.config;

/** How a whole request or response body is compressed. */
public enum Compression {
  LZ4,
  ZLIB,
  SNAPPY,
  NONE
}
