package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.cli.flags.FileCompression;
import io.maxcompute.connector.common.service.MaxCompute;
import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;

/** How rows are spread over files: the one thing in which download and unload differ. */
interface Layout {
  /** Opens the sessions and names the tasks. Writes nothing. */
  Plan plan(MaxCompute service, Selection selection, Consumer<String> notices) throws IOException;

  /** The name of a task's file, counted from 1. */
  Path file(Plan.Task task, int part);

  /** A file ends before it would pass this size. */
  long maxFileBytes();

  FileCompression compression();
}
