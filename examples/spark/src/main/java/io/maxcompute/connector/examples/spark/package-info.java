/** Example Spark jobs. */
@NullMarked
package io.maxcompute.connector.examples.spark;

import org.jspecify.annotations.NullMarked;
