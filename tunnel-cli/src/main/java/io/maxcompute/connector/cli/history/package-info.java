/** What is kept on disk about each run, for resume, show and purge. */
@NullMarked
package io.maxcompute.connector.cli.history;

import org.jspecify.annotations.NullMarked;
