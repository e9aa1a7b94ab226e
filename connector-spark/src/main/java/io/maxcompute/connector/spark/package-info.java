/** The data source, the catalog and their tables. */
@NullMarked
package io.maxcompute.connector.spark;

import org.jspecify.annotations.NullMarked;
