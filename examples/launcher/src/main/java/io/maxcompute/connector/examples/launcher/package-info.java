/** Starts stock engines the way their own scripts do. */
@NullMarked
package io.maxcompute.connector.examples.launcher;

import org.jspecify.annotations.NullMarked;
