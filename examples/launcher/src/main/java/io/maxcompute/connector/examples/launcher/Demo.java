package io.maxcompute.connector.examples.launcher;

import io.maxcompute.connector.emulator.Emulator;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** {@code examples/demo}: starts the emulator and submits one job to a stock engine. */
public final class Demo {
  private static final String JOBS = "io.maxcompute.connector.examples.spark.demo.";

  /** The exit code of a job that has printed why it failed. */
  private static final int EXPLAINED = 3;

  private Demo() {}

  /** Takes the engine's name, then optionally a file. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroy)));
    Engine engine = Engine.named(args[0]);
    Path directory = Engine.root().resolve("target/runs/demo-" + ProcessHandle.current().pid());
    Launcher launcher = new Launcher(directory);
    int status;
    try (Emulator emulator = Emulator.start()) {
      System.out.println("The MaxCompute emulator listens at " + emulator.endpoint() + ".");
      launcher.connectTo(emulator);
      status =
          engine.isSpark()
              ? runSpark(launcher, engine, args)
              : new FlinkDemo(emulator).run(launcher, engine);
    }
    if (status == 0 || status == EXPLAINED) {
      Launcher.delete(directory);
    } else {
      System.err.println("The demo failed. The engine's log is " + launcher.log() + ".");
    }
    System.exit(status == 0 ? 0 : 1);
  }

  private static int runSpark(Launcher launcher, Engine engine, String[] args)
      throws IOException, InterruptedException {
    boolean ownFile = args.length > 1;
    List<String> arguments =
        new ArrayList<>(List.of("--master", "local[*]", "--driver-memory", "2g", "--class"));
    arguments.add(JOBS + (ownFile ? "FileDemo" : "TpchDemo"));
    arguments.add(engine.examples().toUri().toString());
    if (ownFile) {
      arguments.add(Path.of(args[1]).toAbsolutePath().toString());
    }
    return launcher
        .sparkSubmit(engine, arguments)
        .redirectOutput(ProcessBuilder.Redirect.INHERIT)
        .start()
        .waitFor();
  }
}
