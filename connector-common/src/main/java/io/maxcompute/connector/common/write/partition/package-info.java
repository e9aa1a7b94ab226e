/** What a write does to partitions besides filling them: finding, emptying and marking them. */
@Internal
@NullMarked
package io.maxcompute.connector.common.write.partition;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
