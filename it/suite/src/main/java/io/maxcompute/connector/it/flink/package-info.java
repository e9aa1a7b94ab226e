/** Runs inside Flink's client, on either line. */
@NullMarked
package io.maxcompute.connector.it.flink;

import org.jspecify.annotations.NullMarked;
