/** Files into tables. */
@NullMarked
package io.maxcompute.connector.cli.upload;

import org.jspecify.annotations.NullMarked;
