/** What the harness can ask of an engine. Nothing here loads an engine's classes. */
@NullMarked
package io.maxcompute.connector.it.driver;

import org.jspecify.annotations.NullMarked;
