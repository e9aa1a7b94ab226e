package io.maxcompute.connector.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses COMMAND = new ClassFileImporter().importPath("target/classes");

  @Test
  void standsOnTheCommonModuleAndItsOwnLibraries() {
    classes()
        .should()
        .onlyDependOnClassesThat()
        .resideInAnyPackage(
            "",
            "java..",
            "org.jspecify..",
            "io.maxcompute.connector.cli..",
            "io.maxcompute.connector.common..",
            "picocli..",
            "ch.randelshofer..",
            "org.apache.commons..")
        .check(COMMAND);
  }

  @Test
  void formatsAndHistoryKnowNeitherTheServiceNorTheCommandLine() {
    noClasses()
        .that()
        .resideInAnyPackage("..cli.format..", "..cli.history..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..common.service..", "..common.http..", "..cli.flags..", "..cli.run..")
        .check(COMMAND);
  }

  @Test
  void leavesTheWireToTheCommonModule() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("..common.wire..", "java.net..")
        .check(COMMAND);
  }

  @Test
  void hasNoPackageCycles() {
    slices().matching("io.maxcompute.connector.(**)").should().beFreeOfCycles().check(COMMAND);
  }
}
