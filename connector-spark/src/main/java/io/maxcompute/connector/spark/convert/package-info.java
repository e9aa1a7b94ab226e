/** Types and values between Spark and MaxCompute. */
@Internal
@NullMarked
package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
