package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.StoredForm;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.service.PendingUpsert;
import io.maxcompute.connector.common.write.route.WriteSpec;
import io.maxcompute.connector.common.write.upsert.SharedUpserts;
import io.maxcompute.connector.spark.runtime.DriverEndpoint;
import java.util.List;
import org.apache.spark.SparkEnv;

/** How the tasks of an upsert claim their {@link SharedUpserts} from the driver. */
final class UpsertClaims {
  private static final int VERSION = 1;

  final String endpointName;

  private final MaxCompute service;
  private final SharedUpserts sessions;
  private final DriverEndpoint endpoint;

  UpsertClaims(MaxCompute service, WriteSpec spec) {
    this.service = service;
    sessions = new SharedUpserts(service, spec);
    endpoint =
        new DriverEndpoint(
            request ->
                sessions
                    .tryClaim(SharedUpserts.Claim.fromBytes(request))
                    .map(UpsertClaims::toBytes));
    endpointName = endpoint.open();
  }

  /** In a task. */
  static List<PendingUpsert> claim(
      String endpointName, SharedUpserts.Claim claim, MaxCompute service) {
    byte[] answer = DriverEndpoint.ask(SparkEnv.get(), endpointName, service, claim.toBytes());
    return StoredForm.fromBytes(
        "upsert sessions", VERSION, answer, in -> StoredForm.readList(in, PendingUpsert::read));
  }

  private static byte[] toBytes(List<PendingUpsert> sessions) {
    return StoredForm.toBytes(
        VERSION, sessions, (all, out) -> StoredForm.writeList(all, out, PendingUpsert::write));
  }

  /** Takes no more claims, and leaves the sessions to the commit. */
  void close() {
    endpoint.close();
    sessions.close();
  }

  void abort() {
    endpoint.close();
    sessions.abort(service);
  }
}
