/** Example Flink jobs. */
@NullMarked
package io.maxcompute.connector.examples.flink;

import org.jspecify.annotations.NullMarked;
