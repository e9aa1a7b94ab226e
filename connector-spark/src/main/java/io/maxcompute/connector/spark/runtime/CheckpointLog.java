package io.maxcompute.connector.spark.runtime;

import io.maxcompute.connector.common.MaxComputeException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;

/** Files of ours under a stream's checkpoint location. Each appears whole or not at all. */
public final class CheckpointLog {
  private final Path directory;
  private final FileSystem files;

  public CheckpointLog(String location, String child) {
    directory = new Path(location, child);
    try {
      files = directory.getFileSystem(SparkSession.active().sessionState().newHadoopConf());
    } catch (IOException e) {
      throw failure("open", directory, e);
    }
  }

  /** Batch numbers start again with a new query id, and several queries can share a location. */
  public static CheckpointLog ofSink(String location, String queryId) {
    return new CheckpointLog(location, "maxcompute/" + queryId);
  }

  public Optional<byte[]> read(String name) {
    Path file = new Path(directory, name);
    try (InputStream in = files.open(file)) {
      return Optional.of(in.readAllBytes());
    } catch (FileNotFoundException absent) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", file, e);
    }
  }

  /** Fails if the file exists: only a second run on the same checkpoint could have made it. */
  public void create(String name, byte[] content) {
    Path file = new Path(directory, name);
    Path temporary = new Path(directory, "." + name + "." + UUID.randomUUID() + ".tmp");
    try {
      try (OutputStream out = files.create(temporary, false)) {
        out.write(content);
      }
      if (files.exists(file) || !files.rename(temporary, file)) {
        files.delete(temporary, false);
        throw new IOException("it exists, or cannot be renamed into place");
      }
    } catch (IOException e) {
      throw failure("write", file, e);
    }
  }

  public void delete(String name) {
    Path file = new Path(directory, name);
    try {
      files.delete(file, false);
    } catch (IOException e) {
      throw failure("delete", file, e);
    }
  }

  @Override
  public String toString() {
    return directory.toString();
  }

  private static MaxComputeException failure(String action, Path path, IOException cause) {
    return new MaxComputeException(
        "Cannot "
            + action
            + " the checkpoint file "
            + path
            + ": "
            + cause.getMessage()
            + ". Check that the location is writable and that no other query uses it, then restart the query.",
        cause);
  }
}
