package io.maxcompute.connector.common.http;

import java.time.Duration;

/** A kind of call that the service limits. */
public enum RateLimit {
  DOWNLOAD_SESSIONS(
      200,
      300,
      "download sessions per table",
      "Read fewer partitions, or let a batch scan use SQL: see 'scan.max-billed-size'. A query with a LIMIT does so only under scan.mode=sql."),
  RESULT_SESSIONS(200, 300, "result downloads per project", "Run fewer reads through SQL at once."),
  UPLOAD_SESSIONS(
      500,
      300,
      "upload sessions per table",
      "Write fewer partitions with sink.mode=direct, or commit a stream less often."),
  BLOCKS(
      500,
      300,
      "blocks per table",
      "Write from fewer tasks. In Spark, 'sink.rebalance' does that."),
  COMMITS(75, 15, "commits per table", "Write fewer partitions at once, or commit less often."),
  READS("as many transfers at once as the quota has slots"),
  UPSERT_WRITES("10 MB/s for each bucket, and as many transfers at once as the quota has slots"),
  UPSERT_COMMITS("about one commit a minute for each Delta partition");

  private final int count;
  private final Duration window;
  private final String allowance;
  private final String advice;

  RateLimit(int count, int windowSeconds, String what, String advice) {
    this.count = count;
    this.window = Duration.ofSeconds(windowSeconds);
    this.allowance =
        "%d %s in %s"
            .formatted(
                count,
                what,
                windowSeconds < 60 ? windowSeconds + " seconds" : windowSeconds / 60 + " minutes");
    this.advice = advice;
  }

  RateLimit(String allowance) {
    this.count = 0;
    this.window = Duration.ZERO;
    this.allowance = allowance;
    this.advice = "Run fewer tasks at once.";
  }

  /** The calls that one window allows. Zero if the limit is not a rate. */
  public int count() {
    return count;
  }

  public Duration window() {
    return window;
  }

  String explain() {
    return "The service allows " + allowance + ". " + advice;
  }
}
