/** The SQL that instances run. */
@Internal
@NullMarked
package io.maxcompute.connector.emulator.sql;

import io.maxcompute.connector.emulator.annotation.Internal;
import org.jspecify.annotations.NullMarked;
