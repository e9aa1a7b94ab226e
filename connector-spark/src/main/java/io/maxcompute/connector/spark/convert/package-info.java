/** Types and values between Spark and MaxCompute. */
@NullMarked
package io.maxcompute.connector.spark.convert;

import org.jspecify.annotations.NullMarked;
