package io.maxcompute.connector.common.write.upsert;

/** A ledger in the test's own JVM. */
public final class LocalLedger implements UpsertLedger.Access {
  private final UpsertLedger ledger = new UpsertLedger();

  @Override
  public synchronized <R> R call(UpsertLedger.Call<R> call) {
    return call.on(ledger);
  }
}
