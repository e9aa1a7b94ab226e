package io.maxcompute.connector.common.write.statement;

import io.maxcompute.connector.common.service.MaxCompute;

/** A change that needs no task. Making one sends nothing, and its text describes it in a plan. */
public interface ServiceChange {
  void run(MaxCompute service);
}
