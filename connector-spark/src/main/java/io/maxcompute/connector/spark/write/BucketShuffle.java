package io.maxcompute.connector.spark.write;

import static io.maxcompute.connector.spark.runtime.ScalaCollections.toJava;
import static io.maxcompute.connector.spark.runtime.ScalaCollections.toScala;

import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.upsert.BucketRouter;
import io.maxcompute.connector.spark.convert.RowWriter;
import io.maxcompute.connector.spark.convert.SparkTypes;
import io.maxcompute.connector.spark.runtime.SessionRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Some;

/**
 * Shuffles an upsert by bucket, where Spark would shuffle by key. Both are right, but by key every
 * task sends a request to every bucket. Spark takes a function of ours only from a catalog.
 */
public final class BucketShuffle extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(BucketShuffle.class);

  /** Call it before the optimiser starts. */
  public static void register() {
    try {
      SessionRules.add(new BucketShuffle());
    } catch (LinkageError e) {
      unavailable(e);
    }
  }

  private static void unavailable(LinkageError cause) {
    LOG.warn(
        "On this version of Spark, each task of an upsert writes to every bucket: {}",
        cause.toString());
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    try {
      return IntStream.range(0, plan.productArity())
          .mapToObj(plan::productElement)
          .flatMap(part -> jobOf(part).stream())
          .filter(WriteJob::upserts)
          .findFirst()
          .map(job -> plan.mapChildren(child -> byBucket(child, job)))
          .orElse(plan);
    } catch (LinkageError e) {
      unavailable(e);
      return plan;
    }
  }

  /** A micro-batch's wrapper has moved between packages, so it is known by its method. */
  private static Optional<WriteJob> jobOf(Object part) {
    if (part instanceof Some<?> some && some.get() instanceof MaxComputeWrite write) {
      return Optional.of(write.job());
    } else if (!(part instanceof BatchWrite)) {
      return Optional.empty();
    }
    try {
      return part.getClass().getMethod("writeSupport").invoke(part)
              instanceof IdempotentStreamingWrite stream
          ? Optional.of(stream.job())
          : Optional.empty();
    } catch (ReflectiveOperationException notAMicroBatch) {
      return Optional.empty();
    }
  }

  private static LogicalPlan byBucket(LogicalPlan query, WriteJob job) {
    if (!(query instanceof RepartitionByExpression shuffle)
        || toJava(query.expressions()).stream()
            .anyMatch(ApplyFunctionExpression.class::isInstance)) {
      return query;
    }
    List<Attribute> output = toJava(query.output());
    Function<String, Expression> column =
        name -> output.get(SparkTypes.indexOf(job.schema(), name));
    List<Expression> by = new ArrayList<>();
    job.shuffledPartitionKeys().forEach(name -> by.add(column.apply(name)));
    by.add(
        new ApplyFunctionExpression(
            new Bucket(job), toScala(job.table().primaryKey().stream().map(column).toList())));
    Object keys = shuffle.productElement(0);
    return SessionRules.copy(query, part -> part == keys ? toScala(by) : part);
  }

  /** Each task has its own copy. */
  private static final class Bucket implements ScalarFunction<Integer> {
    private static final long serialVersionUID = 1L;

    private final TableInfo table;
    private final StructType key;
    private transient @Nullable BucketRouter router;
    private transient @Nullable RowWriter writer;

    Bucket(WriteJob job) {
      table = job.table();
      key =
          new StructType(
              table.primaryKey().stream()
                  .map(name -> job.schema().fields()[SparkTypes.indexOf(job.schema(), name)])
                  .toArray(StructField[]::new));
    }

    @Override
    public Integer produceResult(InternalRow row) {
      if (router == null || writer == null) {
        router = new BucketRouter(table);
        writer = new RowWriter(key, BucketRouter.keyOf(table), List.of(), table.id().toString());
      }
      RowWriter values = writer;
      return router.bucketOf(to -> values.write(row, to));
    }

    @Override
    public DataType[] inputTypes() {
      return Stream.of(key.fields()).map(StructField::dataType).toArray(DataType[]::new);
    }

    @Override
    public DataType resultType() {
      return DataTypes.IntegerType;
    }

    @Override
    public String name() {
      return "maxcompute_bucket";
    }
  }
}
