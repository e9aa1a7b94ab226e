package io.maxcompute.connector.it.cluster;

import io.maxcompute.connector.it.remote.Jvms;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** What the connector holds in a cluster's JVMs. */
final class Leftovers {
  private Leftovers() {}

  /** Its own threads, and the engine's threads that are in its code. */
  static List<String> threads(Cluster cluster) {
    return cluster.jvms().parallelStream()
        .filter(ProcessHandle::isAlive)
        .flatMap(jvm -> List.of(Jvms.jcmd(jvm, "Thread.print").split("\n\n")).stream())
        .filter(
            thread ->
                thread.startsWith("\"maxcompute-")
                    || thread.contains("io.maxcompute.connector.common."))
        .toList();
  }

  /** Spool files are unlinked as soon as they are open, so only Linux can show those. */
  static List<String> spoolFiles(Cluster cluster) {
    List<String> files = new ArrayList<>();
    collect(cluster.directory().resolve("tmp").toFile(), files);
    cluster.workers().forEach(jvm -> collect(new File("/proc/" + jvm.pid() + "/fd"), files));
    return files.stream().filter(name -> name.contains(".spool")).toList();
  }

  private static void collect(File file, List<String> names) {
    if (Files.isSymbolicLink(file.toPath())) {
      try {
        names.add(Files.readSymbolicLink(file.toPath()).toString());
      } catch (IOException closedMeanwhile) {
        return;
      }
    } else {
      names.add(file.getPath());
      File[] children = file.listFiles();
      for (File child : children == null ? new File[0] : children) {
        collect(child, names);
      }
    }
  }
}
