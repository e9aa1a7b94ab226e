/** Spooling blocks, and publishing them so that every row appears once or none does. */
@NullMarked
package io.maxcompute.connector.common.write;

import org.jspecify.annotations.NullMarked;
