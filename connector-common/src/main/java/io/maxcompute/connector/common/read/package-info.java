/** Planning scans, and reading ranges so that every row comes once or the read fails. */
@NullMarked
package io.maxcompute.connector.common.read;

import org.jspecify.annotations.NullMarked;
