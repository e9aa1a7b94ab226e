package io.maxcompute.connector.cli;

import static io.maxcompute.connector.emulator.Emulator.row;

import io.maxcompute.connector.emulator.Emulator;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The interrupted transfers whose history, written by the first release, is in the test resources.
 * Each ends at a fault, so a later run of the same command leaves an emulator in the same state.
 */
enum ReleasedRun {
  DIRECT("upload plain t -bs 8B -t 1 -dbr true -s false"),
  DIRECT_IN_DOUBT("upload plain t -bs 8B -t 1 -dbr true -s false"),
  STAGED("upload keyed p -bs 12B -t 1 -acp true -ow true"),
  STAGED_IN_DOUBT("upload keyed p -bs 12B -t 1 -acp true"),
  PER_PARTITION("upload keyed p -bs 12B -t 1 -acp true -o sink.mode=direct"),
  UPSERT("upsert plain k -dbr true"),
  DOWNLOAD("download source out.csv -t 2 -h true");

  /** The folder that the recorded commands ran in. Their history names files under it. */
  static final Path FOLDER = Path.of("/tmp/tunnel-example");

  private final String command;

  ReleasedRun(String command) {
    this.command = command;
  }

  /** Records all runs. The arguments are a release's launcher and a new folder for the results. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Path results = Files.createDirectory(Path.of(args[1]));
    try (Emulator emulator = Emulator.start()) {
      for (ReleasedRun run : values()) {
        emulator.reset();
        emulator.sql(CommandTest.PLAIN_TABLES);
        run.prepare(emulator, Files.createDirectory(FOLDER));
        ProcessBuilder process =
            new ProcessBuilder(
                Stream.concat(Stream.of(args[0]), Stream.of(run.command().split(" "))).toList());
        process
            .environment()
            .putAll(
                Map.of(
                    "TZ", "UTC",
                    "MAXCOMPUTE_ENDPOINT", emulator.endpoint(),
                    "MAXCOMPUTE_PROJECT", Emulator.PROJECT,
                    "ALIBABA_CLOUD_ACCESS_KEY_ID", Emulator.ACCESS_KEY_ID,
                    "ALIBABA_CLOUD_ACCESS_KEY_SECRET", Emulator.ACCESS_KEY_SECRET));
        if (process.directory(FOLDER.toFile()).inheritIO().start().waitFor() != 1) {
          throw new IllegalStateException(run + " did not end at its fault.");
        }
        Files.delete(FOLDER.resolve("plain"));
        Files.delete(FOLDER.resolve("keyed"));
        Files.move(FOLDER, results.resolve(run.fixture()));
      }
    }
  }

  String command() {
    return command + " -sd history";
  }

  String fixture() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Writes the input files, adds the tables and injects the fault. */
  void prepare(Emulator emulator, Path folder) throws IOException {
    Files.writeString(folder.resolve("plain"), "1,a\nx,b\n3,c\n4,d\n5,e\n6,f\n");
    Files.writeString(folder.resolve("keyed"), "1,a,x\n2,b,y\n3,c,x\n4,d,y\n5,e,x\n6,f,z\n");
    emulator.sql(CommandTest.DELTA_TABLE + "; CREATE TABLE source (id BIGINT, v STRING)");
    emulator.insert("k", List.of(row(1, "old"), row(9, "old")));
    emulator.insert("p", "ds=x", List.of(row(9, "old")));
    emulator.insert("source", List.of(row(1, "a"), row(2, "b"), row(3, "c"), row(4, "d")));
    Rule rule =
        switch (this) {
          case DIRECT, STAGED -> emulator.faults().on(Operation.WRITE_BLOCK).block(2);
          case PER_PARTITION ->
              emulator.faults().on(Operation.CREATE_UPLOAD).when(r -> r.partition().equals("ds=z"));
          case DIRECT_IN_DOUBT ->
              emulator
                  .faults()
                  .on(Operation.GET_UPLOAD)
                  .when(r -> !emulator.requests(Operation.COMMIT_UPLOAD).isEmpty());
          case STAGED_IN_DOUBT ->
              emulator.faults().on(Operation.GET_INSTANCE).when(r -> emulator.count("p") > 1);
          case UPSERT -> emulator.faults().on(Operation.COMMIT_UPSERT);
          case DOWNLOAD ->
              emulator
                  .faults()
                  .on(Operation.READ)
                  .when(r -> r.params().getOrDefault("rowrange", "").startsWith("(2,"));
        };
    rule.inject(CommandTest.DENIED);
  }
}
