package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.spark.runtime.ScalaCollections;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.execution.datasources.PartitionSpec;
import org.apache.spark.sql.execution.datasources.v2.FileScanBuilder;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Map$;

/**
 * Receives filters as Catalyst expressions, since their public forms drop casts and functions. Up
 * to 4.0 Spark offers them only to a file source, so this is one, of no files.
 */
abstract class CatalystScanBuilder extends FileScanBuilder {
  CatalystScanBuilder() {
    super(SparkSession.active(), noFiles(), new StructType());
  }

  private static InMemoryFileIndex noFiles() {
    return new InMemoryFileIndex(
        SparkSession.active(),
        ScalaCollections.toScala(List.of()),
        Map$.MODULE$.empty(),
        Option.empty(),
        NoopCache$.MODULE$,
        Option.apply(PartitionSpec.emptySpec()),
        Option.empty());
  }

  /** Returns the conditions that Spark must still check. */
  abstract List<Expression> push(List<Expression> conditions);

  /** The inherited method under Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public final scala.collection.immutable.Seq<Expression> pushFilters(
      scala.collection.immutable.Seq<Expression> filters) {
    return ScalaCollections.toScala(push(ScalaCollections.toJava(filters)));
  }

  /** The inherited method under Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public final scala.collection.Seq<Expression> pushFilters(
      scala.collection.Seq<Expression> filters) {
    return ScalaCollections.toScala(push(ScalaCollections.toJava(filters)));
  }

  @Override
  public final Predicate[] pushedFilters() {
    // Spark only logs these. The scan's description shows the filters.
    return new Predicate[0];
  }
}
