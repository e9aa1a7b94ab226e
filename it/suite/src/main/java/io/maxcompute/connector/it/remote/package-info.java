/** Calls an object in another JVM, over that JVM's standard input and output. */
@NullMarked
package io.maxcompute.connector.it.remote;

import org.jspecify.annotations.NullMarked;
