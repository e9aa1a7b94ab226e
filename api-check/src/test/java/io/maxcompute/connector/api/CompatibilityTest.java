package io.maxcompute.connector.api;

import static org.assertj.core.api.Assertions.assertThat;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.JApiClass;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javassist.bytecode.AccessFlag;
import javassist.bytecode.ClassFile;
import javassist.bytecode.MethodInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the packaged jars to the API of the last release, whose signatures are in baseline/. */
class CompatibilityTest {
  private static final Path DIST = Path.of(System.getProperty("dist.directory"));
  private static final String EMULATOR = "maxcompute-emulator.jar";

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(
      strings = {
        EMULATOR,
        "maxcompute-spark-3.5_2.12.jar",
        "maxcompute-spark-4_2.13.jar",
        "maxcompute-flink-1.20.jar",
        "maxcompute-flink-2.jar"
      })
  void programsOnTheLastReleaseStillCompileAndLink(String jar) throws Exception {
    Path baseline = Path.of("baseline", jar);
    Path current =
        ApiJar.write(
            new ApiJar(ApiJar.read(DIST.resolve(jar))).signatures(), Path.of("target/api", jar));

    assertThat(ApiJar.read(baseline)).isNotEmpty();
    assertThat(breakingChanges(baseline, current))
        .as(
            "Changes to %s that break users. If they are meant, give the upgrade step in CHANGELOG.md, and copy api-check/%s to api-check/baseline",
            jar, current)
        .isEmpty();
  }

  @Test
  void findsARemovedMethod() throws Exception {
    assertThat(afterChangingEmulator(type -> type.getMethods().remove(type.getMethod("reset"))))
        .contains("REMOVED METHOD", "reset()");
  }

  @Test
  void findsAChangedSignature() throws Exception {
    assertThat(afterChangingEmulator(type -> type.getMethod("port").setDescriptor("()J")))
        .contains("port()");
  }

  @Test
  void findsALostMark() throws Exception {
    assertThat(
            afterChangingEmulator(
                type -> type.removeAttribute("RuntimeInvisibleAnnotations"), "store.Limits"))
        .contains("REMOVED CLASS", "Limits");
  }

  @Test
  void allowsANewMethodAndAnyChangeToInternals() throws Exception {
    assertThat(
            afterChangingEmulator(
                type -> {
                  MethodInfo added = new MethodInfo(type.getConstPool(), "added", "()V");
                  added.setAccessFlags(AccessFlag.PUBLIC);
                  type.addMethod2(added);
                }))
        .isEmpty();
    assertThat(afterChangingEmulator(type -> type.getMethods().clear(), "store.Catalog")).isEmpty();
  }

  private String afterChangingEmulator(Consumer<ClassFile> change) throws Exception {
    return afterChangingEmulator(change, "Emulator");
  }

  private String afterChangingEmulator(Consumer<ClassFile> change, String type) throws Exception {
    Map<String, ClassFile> classes = ApiJar.read(DIST.resolve(EMULATOR));
    Path before = ApiJar.write(new ApiJar(classes).signatures(), folder.resolve("before.jar"));
    change.accept(classes.get("io.maxcompute.connector.emulator." + type));
    return breakingChanges(
        before, ApiJar.write(new ApiJar(classes).signatures(), folder.resolve("after.jar")));
  }

  /** Japicmp's report on the types that are no longer compatible, or nothing. */
  private static String breakingChanges(Path before, Path after) {
    Options options = Options.newDefault();
    // The engines, JUnit and Testcontainers are not on the class path.
    options.setIgnoreMissingClasses(true);
    options.setOutputOnlyModifications(true);
    List<JApiClass> types =
        new JarArchiveComparator(JarArchiveComparatorOptions.of(options))
            .compare(
                new JApiCmpArchive(before.toFile(), "before"),
                new JApiCmpArchive(after.toFile(), "after"));
    types.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
    return types.isEmpty() ? "" : new StdoutOutputGenerator(options, types).generate();
  }
}
