/** What every transfer needs: its streams, its progress and its threads. */
@Internal
@NullMarked
package io.maxcompute.connector.cli.run;

import io.maxcompute.connector.common.Internal;
import org.jspecify.annotations.NullMarked;
