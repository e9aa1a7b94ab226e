package io.maxcompute.connector.downgrader;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DowngraderTest {
  private static final String PROGRAM =
      """
      import java.io.*;
      import java.util.*;
      import java.util.stream.*;

      public class Program implements java.util.concurrent.Callable<String> {
        sealed interface Shape permits All, None, Named {}
        record All(boolean z, char c, byte b, short s, int i, long l, float f, double d, String t)
            implements Shape, Serializable {}
        record None() implements Shape {}
        record Named(String name) implements Shape {
          @Override public String toString() { return name; }
        }
        record Holder(int[] array) {}

        public String call() throws Exception {
          record Local(int n) {}
          List<All> all = List.of(
              new All(true, 'c', (byte) -1, (short) 2, 3, 1L << 40, 0f, Double.NaN, null),
              new All(true, 'c', (byte) -1, (short) 2, 3, 1L << 40, 0f, Double.NaN, null),
              new All(true, 'c', (byte) -1, (short) 2, 3, 1L << 40, -0f, Double.NaN, null),
              new All(true, 'c', (byte) -1, (short) 2, 3, 1L << 41, 0f, Double.NaN, null),
              new All(true, 'c', (byte) -1, (short) 2, 3, 1L << 40, 0f, Double.NaN, "t"));
          List<Object> seen = new ArrayList<>();
          for (var each : Stream.concat(all.stream(), Stream.of(new None(), new Named("n"), new Local(1))).toList()) {
            seen.add("%s %d %b %b".formatted(each, each.hashCode(), each.equals(all.get(0)), each.equals(null)));
          }
          seen.add(new Holder(new int[0]).equals(new Holder(new int[0])));

          ByteArrayOutputStream bytes = new ByteArrayOutputStream();
          new ObjectOutputStream(bytes).writeObject(all.stream().toList());
          seen.add(all.equals(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject()));

          List<String> list = Stream.of("a", null).toList();
          try {
            list.set(0, "b");
          } catch (UnsupportedOperationException e) {
            seen.add(list);
          }
          return seen.toString();
        }
      }
      """;

  @TempDir private Path folder;

  @Test
  void aProgramBehavesAsBefore() throws Exception {
    compile(PROGRAM);
    Object before = run();

    downgrade();
    downgrade();

    assertThat(run()).isEqualTo(before).asString().contains("d=NaN", "[a, null]");
    try (Stream<Path> classes = Files.list(folder)) {
      for (Path file : classes.filter(each -> each.toString().endsWith(".class")).toList()) {
        byte[] bytes = Files.readAllBytes(file);
        assertThat(bytes[7]).as("the version of " + file).isEqualTo((byte) 55);
        assertThat(new String(bytes, UTF_8))
            .doesNotContain("Record", "Permitted", "formatted", "toList");
      }
    }
  }

  @Test
  void whatJava11LacksFailsTheBuildByName() throws IOException {
    compile(
        """
        public abstract class Program extends java.io.InputStream {
          Object use() throws Exception {
            skipNBytes(1);
            java.util.function.Function<String, String> reference = String::stripIndent;
            java.nio.ByteBuffer.allocate(1).slice(0, 1).slice();
            return java.util.HexFormat.class;
          }
        }
        """);

    assertThatThrownBy(this::downgrade)
        .hasMessage(
            """
            Java 11 lacks what follows. Use an older API.
            Program uses Program.skipNBytes(J)V
            Program uses java/lang/String.stripIndent()Ljava/lang/String;
            Program uses java/nio/ByteBuffer.slice(II)Ljava/nio/ByteBuffer;
            Program uses java/util/HexFormat""");
  }

  private void compile(String source) throws IOException {
    Path file = Files.writeString(folder.resolve("Program.java"), source);
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "--release", "17", file.toString()))
        .isZero();
  }

  private void downgrade() throws IOException {
    try (URLClassLoader loader = loader()) {
      Downgrader.downgrade(folder, loader);
    }
  }

  private Object run() throws Exception {
    try (URLClassLoader loader = loader()) {
      return ((Callable<?>) loader.loadClass("Program").getConstructor().newInstance()).call();
    }
  }

  private URLClassLoader loader() throws IOException {
    return new URLClassLoader(new URL[] {folder.toUri().toURL()});
  }
}
