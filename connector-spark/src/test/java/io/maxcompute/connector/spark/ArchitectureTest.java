package io.maxcompute.connector.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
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
            ".*\\.(ScalaCollections|CatalystScanBuilder|CatalystFilters|ScanOptimizer|DriverEndpoint.*|SparkTypes"
                + "|BucketShuffle|SessionRules|TargetScan|ChangePlan|ChangeOptimizer|SqlText|InsertClause|RelationCache"
                + "|MaxComputeSource|PaddedTarget|RunningQuery|Save|Versions)")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("scala..")
        .check(CLASSES);
  }

  /** A new use needs its reason here, and a test that fails when Spark changes it. */
  @Test
  void usesSparksPlannerAndExecutionOnlyWhereListed() {
    List<String> users =
        List.of(
            // Filters with their casts and functions. There is a fallback to the public interface.
            "CatalystScanBuilder",
            // A LIMIT above a filter, and subqueries. Without it a scan only opens more sessions.
            "ScanOptimizer",
            "SessionRules",
            // What an UPDATE, a DELETE or a MERGE does. Without it they rewrite whole rows of Delta
            // tables only.
            "ChangeOptimizer",
            "ChangePlan",
            "TargetScan",
            // A DELETE on a table with a CHAR, which Spark cannot plan before 4.1.
            "PaddedTarget",
            // A shuffle by bucket. Without it an upsert sends more requests.
            "BucketShuffle",
            // Spark's RPC, by which the tasks of a micro-batch or an upsert share a session.
            "DriverEndpoint",
            // What Spark does not tell a connector about a statement.
            "InsertClause",
            "SqlText",
            "RelationCache",
            // Whether a stream has a watermark. Without it, every stream is taken to have one.
            "RunningQuery",
            // The form in which a save passes on the columns of partitionBy.
            "Save",
            // Spark's spilling sorter, and its vector for a partition's value.
            "DeduplicatingWriter",
            "ColumnarBuffer",
            "PartitionRows");
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(" + String.join("|", users) + ")(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .haveNameMatching(
            "org\\.apache\\.spark\\.sql\\.(execution|catalyst\\.(plans|rules|trees|parser))\\..*|.*\\.(AnalysisContext|Rpc\\w+)")
        .check(CLASSES);
  }

  @Test
  void hasNoPackageCycles() {
    slices().matching("io.maxcompute.connector.(**)").should().beFreeOfCycles().check(CLASSES);
  }
}
