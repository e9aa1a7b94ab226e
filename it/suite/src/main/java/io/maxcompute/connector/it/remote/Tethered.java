package io.maxcompute.connector.it.remote;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** Runs another main class until standard input ends, so that no daemon outlives a killed test. */
public final class Tethered {
  private Tethered() {}

  public static void main(String[] args) throws ReflectiveOperationException {
    new Thread(Tethered::haltWithParent, "tether").start();
    Class.forName(args[0])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
  }

  private static void haltWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      System.err.println("Lost the parent process: " + e);
    }
    Jvms.kill(ProcessHandle.current().descendants().toList());
    Runtime.getRuntime().halt(0);
  }
}
