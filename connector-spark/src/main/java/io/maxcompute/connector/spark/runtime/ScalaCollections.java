package io.maxcompute.connector.spark.runtime;

import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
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

  static <K, V> Map<K, V> toJava(scala.collection.Map<K, V> entries) {
    return JavaConverters.mapAsJavaMap(entries);
  }

  /** A view, through which the map can be changed. */
  static <K, V> Map<K, V> toMutableJava(scala.collection.mutable.Map<K, V> entries) {
    return JavaConverters.mutableMapAsJavaMap(entries);
  }

  public static <T> Iterator<T> toJava(scala.collection.Iterator<T> values) {
    return JavaConverters.asJavaIterator(values);
  }

  /** Spark's map of options gives its keys in lower case. */
  public static Map<String, String> withOriginalKeys(
      scala.collection.immutable.Map<String, String> options) {
    return toJava(
        options instanceof CaseInsensitiveMap<String> folded ? folded.originalMap() : options);
  }
}
