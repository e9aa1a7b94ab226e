/** What every transfer needs: its streams, its progress and its threads. */
@NullMarked
package io.maxcompute.connector.cli.run;

import org.jspecify.annotations.NullMarked;
