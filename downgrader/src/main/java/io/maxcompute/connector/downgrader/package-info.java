/** Rewrites the classes that javac made from Java 17 source, so that Java 11 runs them. */
@NullMarked
package io.maxcompute.connector.downgrader;

import org.jspecify.annotations.NullMarked;
