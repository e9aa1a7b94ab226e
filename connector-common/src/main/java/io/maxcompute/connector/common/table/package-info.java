/** Names, partitions and descriptions of tables, as plain values. */
@NullMarked
package io.maxcompute.connector.common.table;

import org.jspecify.annotations.NullMarked;
