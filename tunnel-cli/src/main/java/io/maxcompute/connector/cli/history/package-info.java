/** What is kept on disk about each run, for resume, show and purge. */
@Internal
@NullMarked
package io.maxcompute.connector.cli.history;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
