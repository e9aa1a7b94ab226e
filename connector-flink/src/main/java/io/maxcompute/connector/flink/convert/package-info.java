/** Types and values between Flink's rows and the connector's columnar batches. */
@Internal
@NullMarked
package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
