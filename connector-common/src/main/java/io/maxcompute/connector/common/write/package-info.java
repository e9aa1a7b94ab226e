/** What engines write through: a batch write, which chooses its route. */
@Internal
@NullMarked
package io.maxcompute.connector.common.write;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
