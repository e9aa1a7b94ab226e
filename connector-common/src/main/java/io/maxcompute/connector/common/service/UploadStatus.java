package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.Map;

/**
 * What the service says about an upload session.
 *
 * @param state the service's word for it, in lower case
 * @param blocks the finished blocks by id, if they were asked for
 */
public record UploadStatus(
    UploadSession session,
    String state,
    List<Column> columns,
    long maxFieldSize,
    Map<Integer, Block> blocks) {

  /**
   * A finished block.
   *
   * @param stamp differs between two uploads of one block id
   */
  public record Block(long rows, long version, String stamp) {}
}
