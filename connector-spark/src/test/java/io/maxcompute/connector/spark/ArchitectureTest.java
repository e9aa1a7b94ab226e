package io.maxcompute.connector.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES = new ClassFileImporter().importPath("target/classes");

  @Test
  void usesNoOtherEngineAndNoBundledLibrary() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.flink..",
            "com.aliyun..",
            "io.maxcompute.connector.shaded..",
            "io.maxcompute.connector.emulator..",
            "org.apache.spark.sql.classic..")
        .check(CLASSES);
  }

  @Test
  void usesScalaOnlyWhereSparksSignaturesDo() {
    noClasses()
        .that()
        .haveNameNotMatching(
            ".*\\.(ScalaCollections|CatalystScanBuilder|MaxComputeScanBuilder|SparkTypes"
                + "|SqlText|InsertClause|RelationCache)")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("scala..")
        .check(CLASSES);
  }

  @Test
  void hasNoPackageCycles() {
    slices().matching("io.maxcompute.connector.(**)").should().beFreeOfCycles().check(CLASSES);
  }
}
