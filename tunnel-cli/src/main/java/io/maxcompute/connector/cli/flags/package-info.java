/** The command line, and what its flags mean. */
@Internal
@NullMarked
package io.maxcompute.connector.cli.flags;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
