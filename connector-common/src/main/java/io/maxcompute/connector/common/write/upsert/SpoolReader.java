package io.maxcompute.connector.common.write.upsert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.config.Compression;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.wire.BatchDecoder;
import io.maxcompute.connector.common.write.block.EncodedRows;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;

/** Decodes spooled rows again. */
record SpoolReader(MaxCompute service, TableInfo table, Path spoolDirectory) {
  /** The batch is refilled for each call. */
  void read(EncodedRows rows, List<Column> columns, Consumer<Batch> each) {
    Batch batch = new Batch(columns);
    try (BatchDecoder decoder =
        BatchDecoder.open(
            rows.format(), rows.format().contentEncoding(Compression.LZ4), rows.open(), columns)) {
      while (decoder.next(batch)) {
        service.checkCancelled("upsert into " + table.id());
        each.accept(batch);
      }
    } catch (IOException e) {
      throw new MaxComputeException(
          "Cannot read back the rows spooled in "
              + spoolDirectory
              + ": "
              + e.getMessage()
              + ". Check that disk.",
          e);
    }
  }
}
