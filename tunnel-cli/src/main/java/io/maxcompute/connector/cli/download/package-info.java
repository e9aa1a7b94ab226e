/** Tables and results into files. */
@NullMarked
package io.maxcompute.connector.cli.download;

import org.jspecify.annotations.NullMarked;
