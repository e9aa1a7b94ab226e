/** The data source, the catalog and their tables. */
@Internal
@NullMarked
package io.maxcompute.connector.spark;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
