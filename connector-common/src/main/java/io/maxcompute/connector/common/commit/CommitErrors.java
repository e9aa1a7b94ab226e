package io.maxcompute.connector.common.commit;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.OutcomeUnknownException;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.TableId;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.function.Supplier;

/** Makes every failed commit say what it published. */
public final class CommitErrors {
  private CommitErrors() {}

  /**
   * Runs the step for each index in turn, so that a failure leaves at most one partition in doubt.
   * A failure of the first step that published nothing is thrown as it is.
   */
  public static void commitInTurn(TableId table, List<PartitionSpec> partitions, IntConsumer step) {
    for (int i = 0; i < partitions.size(); i++) {
      try {
        step.accept(i);
      } catch (MaxComputeException e) {
        boolean clean = !(e instanceof OutcomeUnknownException || e instanceof PublishedException);
        if (partitions.size() == 1 || (i == 0 && clean)) {
          throw e;
        }
        int untouched = clean ? i : i + 1;
        String message =
            "The write to "
                + table
                + " failed among its commits. Published: "
                + ListText.full(partitions.subList(0, i))
                + ". Unknown: "
                + ListText.full(partitions.subList(i, untouched))
                + ". Not published: "
                + ListText.full(partitions.subList(untouched, partitions.size()))
                + ". "
                + e.getMessage();
        throw i == 0 && e instanceof OutcomeUnknownException
            ? new OutcomeUnknownException(message, e)
            : new PublishedException(message, e);
      }
    }
  }

  /**
   * Runs a commit, and says "Nothing was published" in any failure that left the table unchanged.
   */
  public static void reportOutcome(TableId table, Runnable commit) {
    try {
      commit.run();
    } catch (OutcomeUnknownException | PublishedException e) {
      throw e;
    } catch (MaxComputeException e) {
      throw new NotPublishedException(table, e);
    }
  }

  /**
   * Reads the state of a write. If that fails and an earlier run may have committed it, its outcome
   * is unknown.
   */
  public static <T> T readState(TableId table, Sent earlier, Supplier<T> state) {
    try {
      return state.get();
    } catch (MaxComputeException e) {
      throw earlier == Sent.NOTHING
          ? e
          : new OutcomeUnknownException(
              "Cannot learn whether an earlier attempt committed the write to %s: outcome unknown. Check the table before running the job again. %s"
                  .formatted(table, e.getMessage()),
              e);
    }
  }
}
