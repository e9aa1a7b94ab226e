/** MaxCompute's column types. */
@Internal
@NullMarked
package io.maxcompute.connector.common.type;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
