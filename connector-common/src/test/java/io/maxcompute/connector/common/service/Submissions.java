package io.maxcompute.connector.common.service;

import io.maxcompute.connector.common.http.Call;
import java.util.function.Supplier;

/** Lets tests outside this package repeat a submission, as happens after a lost reply. */
public final class Submissions {
  private Submissions() {}

  /** Each use sends the same request, and gives the instance that the service names. */
  public static Supplier<Instance> of(MaxCompute service, Statement statement) {
    Instances instances = new Instances(service.http(), statement);
    Call submission = instances.submission();
    return () -> instances.submitOnce(submission);
  }
}
