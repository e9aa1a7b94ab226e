/** The SQL that instances run. Not public API. */
@NullMarked
package io.maxcompute.connector.emulator.sql;

import org.jspecify.annotations.NullMarked;
