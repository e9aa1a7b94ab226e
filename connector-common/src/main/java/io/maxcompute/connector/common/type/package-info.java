/** MaxCompute's column types. */
@NullMarked
package io.maxcompute.connector.common.type;

import org.jspecify.annotations.NullMarked;
