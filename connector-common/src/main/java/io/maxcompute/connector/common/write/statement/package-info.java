/** UPDATE and DELETE that MaxCompute carries out alone, so that the engine reads no row. */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.statement;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
