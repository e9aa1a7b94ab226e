package io.maxcompute.connector.spark.runtime;

import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import scala.collection.JavaConverters;

/** The conversions that Spark's signatures force on us, in a form that both Scala versions have. */
@SuppressWarnings("deprecation")
public final class ScalaCollections {
  private ScalaCollections() {}

  public static <T> List<T> toJava(scala.collection.Seq<T> values) {
    return JavaConverters.seqAsJavaList(values);
  }

  public static <T> scala.collection.immutable.List<T> toScala(List<T> values) {
    return JavaConverters.asScalaBuffer(values).toList();
  }

  static Map<String, String> sessionSettings() {
    return JavaConverters.mapAsJavaMap(SparkSession.active().conf().getAll());
  }
}
