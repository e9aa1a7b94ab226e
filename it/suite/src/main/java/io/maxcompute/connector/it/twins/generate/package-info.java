/** Random tables, and random statements on them. */
@NullMarked
package io.maxcompute.connector.it.twins.generate;

import org.jspecify.annotations.NullMarked;
