/** A Spark data source for the benchmark's baselines and inputs. */
@NullMarked
package io.maxcompute.connector.it.baseline.spark;

import org.jspecify.annotations.NullMarked;
