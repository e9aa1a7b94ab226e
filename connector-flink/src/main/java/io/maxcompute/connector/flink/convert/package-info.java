/** Types and values between Flink's rows and the connector's columnar batches. */
@NullMarked
package io.maxcompute.connector.flink.convert;

import org.jspecify.annotations.NullMarked;
