package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.cli.run.Workers;
import java.io.IOException;

/** Checks the input as an upload would, and changes nothing in the service. */
final class InputScan {
  private final LoadContext load;
  private final BlockParser parser;
  private final long maxFieldSize;

  /** {@code logsBadRecords} is false if an upload follows, which logs them itself. */
  InputScan(LoadContext load, boolean logsBadRecords) {
    this.load = load;
    maxFieldSize =
        load.run().service().namespaces().maxFieldSize(load.spec().table().id().project());
    parser = new BlockParser(load, "scan", logsBadRecords);
  }

  /** Checks every block, and returns the parser that holds the counts. */
  BlockParser checkAll() throws IOException {
    long blockBytes = BlockUpload.blockBytes(load);
    Workers.run(
        load.options().threads(),
        workers ->
            Splitter.split(load, blockBytes, block -> block.startOn(workers, () -> scan(block))));
    load.checkOverwriteHasRows(parser);
    return parser;
  }

  /** Checks an input that has only this block, which stays open for the upload. */
  void checkOnly(Block block) throws IOException {
    parse(block);
    load.checkOverwriteHasRows(parser);
  }

  private void scan(Block block) throws IOException {
    long discarded = parse(block);
    load.run().reporter().step("scan block complete, " + block.describe(discarded));
  }

  private long parse(Block block) throws IOException {
    return parser.parse(block, new DryRunSink(load.spec(), maxFieldSize));
  }
}
