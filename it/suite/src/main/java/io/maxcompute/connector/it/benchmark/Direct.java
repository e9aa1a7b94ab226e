package io.maxcompute.connector.it.benchmark;

/** Work in a JVM with no engine. Each read is one uncompressed Arrow request for a whole table. */
public interface Direct {
  /** Returns the bytes of the response. */
  long drain(String table);

  /** Checks and decodes the response into batches. Returns its bytes and its rows. */
  long[] decode(String table);

  /** Returns the rows of all partitions. */
  long planWithSdk(String table);

  /** Upserts this many rows through one session, from two threads. */
  void upsertWithSdk(String table, long rows);
}
