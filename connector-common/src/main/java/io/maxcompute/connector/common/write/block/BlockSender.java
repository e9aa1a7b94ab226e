package io.maxcompute.connector.common.write.block;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.commit.BlockReceipt;
import io.maxcompute.connector.common.commit.PendingSession;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.config.Options;
import io.maxcompute.connector.common.http.ServiceException;
import io.maxcompute.connector.common.service.FormatChoice;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.UploadSession;
import io.maxcompute.connector.common.service.UploadStatus;
import io.maxcompute.connector.common.table.SchemaCheck;
import io.maxcompute.connector.common.table.TablePartition;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.EncodeBuffers;
import io.maxcompute.connector.common.wire.WireFormat;
import java.nio.file.Path;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends blocks. Sending one again is safe: it replaces the earlier upload of its id. */
public final class BlockSender {
  private static final Logger LOG = LoggerFactory.getLogger(BlockSender.class);

  private final MaxCompute service;
  private volatile boolean arrowRefused;

  public BlockSender(MaxCompute service) {
    this.service = service;
  }

  /**
   * Whether the session has columns beyond those written, which then are NULL. Any other change of
   * the table is refused.
   */
  public static boolean hasAddedColumns(UploadStatus opened, List<Column> written) {
    return !SchemaCheck.forWrite(opened.session().target(), written, opened.columns()).isEmpty();
  }

  /** The service's answer to an empty Arrow body is not documented, so empty blocks are records. */
  public static SpooledBlock emptyBlock(List<Column> columns) {
    Spool neverOnDisk = new Spool(Path.of(""), Long.MAX_VALUE);
    return new SpooledBlock(WireFormat.RECORD, columns, neverOnDisk, new EncodeBuffers()).finish();
  }

  /**
   * Sends the block of one attempt at a task.
   *
   * @param addedColumns see {@link #hasAddedColumns}; only records can leave columns out
   */
  public PendingSession send(
      UploadSession session, int id, Block block, boolean addedColumns, long attempt) {
    return new PendingSession(
        session, List.of(receipt(session, id, block, addedColumns, attempt)), block.bytes());
  }

  /** Sends rows of these columns as the only block of a new session. */
  public PendingSession sendAlone(
      TablePartition target, boolean overwrite, List<Column> columns, Block block) {
    UploadStatus opened = service.uploads().open(target, overwrite);
    return send(opened.session(), 0, block, hasAddedColumns(opened, columns), 0);
  }

  /** What {@link #send} returns for a first attempt. */
  static PendingSession firstAttempt(UploadSession session, int id, Block block) {
    return new PendingSession(
        session, List.of(new BlockReceipt(id, block.rows(), 0, "")), block.bytes());
  }

  WireFormat formatOf(Block block, boolean addedColumns) {
    return addedColumns || arrowRefused ? WireFormat.RECORD : block.format();
  }

  private BlockReceipt receipt(
      UploadSession session, int id, Block block, boolean addedColumns, long attempt) {
    if (attempt == 0) {
      put(session, id, block, addedColumns, 0);
      return new BlockReceipt(id, block.rows(), 0, "");
    }
    long version = attempt + 1;
    put(session, id, block, addedColumns, version);
    UploadStatus.Block listed = listed(session, id);
    if (listed.version() != version || listed.rows() != block.rows()) {
      // An earlier attempt landed in between, or this server does not echo versions.
      put(session, id, block, addedColumns, version);
      listed = listed(session, id);
    }
    return new BlockReceipt(
        id, block.rows(), listed.version() == version ? version : 0, listed.stamp());
  }

  private UploadStatus.Block listed(UploadSession session, int id) {
    UploadStatus.Block listed = service.uploads().status(session, true).blocks().get(id);
    if (listed == null) {
      throw new MaxComputeException(
          "Cannot write block "
              + id
              + " of "
              + session
              + ": the service took it but does not list it. Run the job again.");
    }
    return listed;
  }

  private void put(UploadSession session, int id, Block block, boolean addedColumns, long version) {
    WireFormat format = formatOf(block, addedColumns);
    Compression compression = service.settings().get(Options.COMPRESSION);
    try {
      service
          .uploads()
          .writeBlock(session, id, version, format, out -> block.writeTo(out, format, compression));
    } catch (ServiceException e) {
      if (format != WireFormat.ARROW || !FormatChoice.fallsBack(service.settings(), e)) {
        throw e;
      }
      LOG.info("Writing records instead of Arrow. {}", e.getMessage());
      arrowRefused = true;
      put(session, id, block, addedColumns, version);
    }
  }
}
