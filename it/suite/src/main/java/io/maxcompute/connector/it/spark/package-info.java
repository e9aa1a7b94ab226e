/** Runs inside Spark's driver, on either line. */
@NullMarked
package io.maxcompute.connector.it.spark;

import org.jspecify.annotations.NullMarked;
