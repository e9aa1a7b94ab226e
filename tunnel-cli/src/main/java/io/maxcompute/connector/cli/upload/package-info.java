/** Files into tables. */
@Internal
@NullMarked
package io.maxcompute.connector.cli.upload;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
