package io.maxcompute.connector.common;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses MAIN = new ClassFileImporter().importPath("target/classes");

  @Test
  void importsNoEngineAndNothingOfTheEmulator() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.spark..",
            "org.apache.flink..",
            "scala..",
            "io.maxcompute.connector.emulator..")
        .check(MAIN);
  }

  @Test
  void packagesHaveNoCycles() {
    slices().matching("io.maxcompute.connector.common.(*)..").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void onlyTheHttpPackageOpensConnections() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..http..")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "java\\.net\\.(Socket|.*URLConnection|http\\..*)|org\\.apache\\.hc\\..*|com\\.aliyun\\.odps\\.Odps")
        .check(MAIN);
  }
}
