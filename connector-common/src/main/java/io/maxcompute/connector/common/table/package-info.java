/** Names, partitions and descriptions of tables, as plain values. */
@Internal
@NullMarked
package io.maxcompute.connector.common.table;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
