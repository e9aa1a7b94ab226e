package io.maxcompute.connector.common;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.http.Call;
import io.maxcompute.connector.common.http.ServiceClient;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.WriteRoute;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .importUrl(Settings.class.getProtectionDomain().getCodeSource().getLocation());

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
    slices().matching("io.maxcompute.connector.common.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void eachLayerUsesOnlyThoseBelowIt() {
    List<List<String>> layers =
        List.of(
            List.of("write"),
            List.of("read", "commit"),
            List.of("service"),
            List.of("http", "wire"),
            List.of("table", "type", "filter", "batch", "config"));
    List<String> above = new ArrayList<>();
    for (List<String> layer : layers) {
      if (!above.isEmpty()) {
        noClasses()
            .that()
            .resideInAnyPackage(packages(layer))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(packages(above))
            .check(MAIN);
      }
      above.addAll(layer);
    }
    // A new package must be given its layer.
    classes()
        .that()
        .resideOutsideOfPackages(packages(above))
        .should()
        .resideInAPackage("io.maxcompute.connector.common")
        .check(MAIN);
  }

  @Test
  void onlyTheServicePackageBuildsRequests() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages(List.of("service", "http")))
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Call.class, ServiceClient.class)
        .check(MAIN);
  }

  @Test
  void onlyTheChooserKnowsTheTransportsAndTheRoutes() {
    classes()
        .that()
        .resideInAPackage("..read.transport")
        .should()
        .onlyHaveDependentClassesThat(
            resideInAPackage("..read.transport")
                .or(nameMatching(".*\\.read\\.(ScanPlanner|ScanReader|TransportChooser).*")))
        .check(MAIN);
    classes()
        .that()
        .implement(WriteRoute.class)
        .should()
        .onlyHaveDependentClassesThat(
            belongToAnyOf(BatchWrite.class)
                .or(resideInAnyPackage("..write.direct", "..write.staged", "..write.upsert")))
        .check(MAIN);
  }

  @Test
  void everyPackageIsMarkedInternal() {
    assertThat(MAIN).allMatch(type -> type.getPackage().isAnnotatedWith(Internal.class));
  }

  private static String[] packages(List<String> names) {
    return names.stream()
        .map(name -> "io.maxcompute.connector.common." + name + "..")
        .toArray(String[]::new);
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
