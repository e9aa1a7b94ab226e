package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.Threads;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.Uploads;
import io.maxcompute.connector.common.wire.WireFormat;
import java.time.Duration;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends a block while it is still being filled. The service keeps a block only if its request ends,
 * and this one ends only once the block is finished, which is after the engine has let the attempt
 * commit. It tries once. If that fails, the block is sent again in the usual way.
 */
final class EarlyUpload {
  private static final Logger LOG = LoggerFactory.getLogger(EarlyUpload.class);

  private final Spool.Body.Reader body;
  private final Future<Boolean> sent;

  // A flag is used because an interrupt would close the spool's file, which other threads read.
  private volatile boolean abandoned;

  /**
   * @param idleTimeout how long the request may hold a slot of the quota with nothing to send
   */
  EarlyUpload(
      MaxCompute service,
      UploadSession session,
      int id,
      SpooledBlock block,
      WireFormat format,
      Duration idleTimeout) {
    body = block.follow(idleTimeout);
    Compression compression = service.settings().get(Options.COMPRESSION);
    Uploads uploads = service.until(() -> abandoned).uploads();
    sent =
        Threads.start(
            "upload",
            () -> {
              try {
                uploads.writeBlockOnce(
                    session, id, format, out -> block.transcode(body, out, format, compression));
                return true;
              } catch (MaxComputeException e) {
                LOG.debug("Leaving a block until its task ends. {}", e.getMessage());
                return false;
              }
            });
  }

  long bytesSent() {
    return body.position();
  }

  /** Before the block is finished, an upload can have ended only by failing. */
  boolean hasEnded() {
    return sent.isDone();
  }

  /** Whether the service took the block, which must be finished. */
  boolean await() {
    return Threads.await(sent, "upload");
  }

  void abandon() {
    abandoned = true;
  }
}
