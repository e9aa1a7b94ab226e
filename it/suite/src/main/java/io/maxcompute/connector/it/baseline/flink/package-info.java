/** A Flink connector for the benchmark's baselines and inputs. */
@NullMarked
package io.maxcompute.connector.it.baseline.flink;

import org.jspecify.annotations.NullMarked;
