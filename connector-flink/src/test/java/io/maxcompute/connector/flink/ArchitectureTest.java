package io.maxcompute.connector.flink;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.flink.annotation.Internal;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .importUrl(Restarts.class.getProtectionDomain().getCodeSource().getLocation());

  /** For our classes, by a pattern of their names, the internals of Flink's that they need. */
  private static final Map<String, String> INTERNALS =
      Map.ofEntries( // Rows as views on a batch.
          Map.entry("convert\\..*", ".*\\.table\\.data\\.columnar\\..*"),
          // Text without a copy.
          Map.entry("convert\\.FieldWriter", ".*\\.(BinaryStringData|MemorySegment)"),
          // Whether an input ends, and whether barriers are aligned.
          Map.entry(
              "sink\\.CommitMode",
              ".*\\.(WithBoundedness|\\w*Transformation|StreamSource|StreamPartitioner)"),
          // Only an operator can have a coordinator, which outlives the tasks of a batch write.
          Map.entry("sink\\.Upload(Coordinator|Operator|OperatorFactory|Events)", ".*"),
          // A stream's committer needs state of its own, in the place of Flink's operator.
          Map.entry(
              "sink\\.(StreamCommitOperator\\w*|CommitterSubstitution|ReleasedCommitterState)",
              ".*"),
          // Flink's temporary folders, and state that a job's tasks share.
          Map.entry(
              "sink\\.TaskServices",
              ".*\\.(StreamingRuntimeContext|TaskManagerRuntimeInfo|InitContext|GlobalAggregateManager|InstantiationUtil)"),
          // Rows as bytes, with no object for each.
          Map.entry(
              "source\\.LookupRows",
              ".*\\.(BinaryRowData|RowDataSerializer|MemorySegment(Factory)?)"),
          // Waking a reader that has no rows, to emit a watermark.
          Map.entry(
              "source\\.MaxComputeSourceReader",
              ".*\\.(SplitFetcherManager|FutureCompletingBlockingQueue)"),
          // The only way to end a job that Flink would restart.
          Map.entry("Restarts", ".*\\.SuppressRestartsException"),
          // The only implementations of public interfaces.
          Map.entry(
              "catalog\\..*", ".*\\.(AbstractCatalog|Catalog\\w+Impl|UserDefinedFunctionHelper)"),
          Map.entry("source\\.MaxComputeSource", ".*\\.InternalTypeInfo"),
          // The only place where a table's options show without its hints.
          Map.entry("table\\.DeclaredOptionsProbe", ".*\\.Table(Source|Sink)?(Factory.*)?"));

  @Test
  void usesNoOtherEngineNoScalaAndNoBundledLibrary() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.spark..",
            "scala..",
            "com.aliyun..",
            "io.maxcompute.connector.spark..",
            "io.maxcompute.connector.shaded..",
            "io.maxcompute.connector.emulator..",
            "org.apache.flink.shaded..",
            "org.apache.flink.table.planner..")
        .check(CLASSES);
  }

  @Test
  void usesFlinksInternalsOnlyWhereNoPublicApiServes() {
    Set<String> others = new TreeSet<>();
    for (JavaClass own : CLASSES) {
      String name = own.getName().replaceAll("^io\\.maxcompute\\.connector\\.flink\\.|\\$.*", "");
      own.getDirectDependenciesFromSelf().stream()
          .map(dependency -> dependency.getTargetClass().getBaseComponentType())
          .filter(ArchitectureTest::isInternal)
          .map(JavaClass::getName)
          .filter(used -> !isAllowed(name, used))
          .forEach(used -> others.add(name + " uses " + used));
    }
    assertThat(others).isEmpty();
  }

  @Test
  void everyPackageIsMarkedInternal() {
    assertThat(CLASSES)
        .allMatch(
            type ->
                type.getPackage().isAnnotatedWith(io.maxcompute.connector.common.Internal.class));
  }

  @Test
  void hasNoPackageCycles() {
    slices().matching("io.maxcompute.connector.(**)").should().beFreeOfCycles().check(CLASSES);
  }

  private static boolean isInternal(JavaClass type) {
    return type.isAnnotatedWith(Internal.class)
        || type.getPackageName().matches("org\\.apache\\.flink\\.(\\w+\\.)?runtime\\b.*");
  }

  private static boolean isAllowed(String own, String used) {
    return INTERNALS.entrySet().stream()
        .anyMatch(rule -> own.matches(rule.getKey()) && used.matches(rule.getValue()));
  }
}
