/** The Spark side of {@code examples/demo}. */
@NullMarked
package io.maxcompute.connector.examples.spark.demo;

import org.jspecify.annotations.NullMarked;
