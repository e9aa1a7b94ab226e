/** Tables and results into files. */
@Internal
@NullMarked
package io.maxcompute.connector.cli.download;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
