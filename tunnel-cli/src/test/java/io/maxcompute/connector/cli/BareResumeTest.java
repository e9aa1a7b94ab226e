package io.maxcompute.connector.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.maxcompute.connector.emulator.fault.Operation;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Which transfer {@code resume} takes when none is named. */
class BareResumeTest extends CommandTest {
  @BeforeEach
  void writeFiles() throws IOException {
    write("a", "1,a\n");
    write("b", "2,b\n");
  }

  @Test
  void unfinishedTransferIsFoundBehindLaterOnes() {
    String failed = failsAt(Operation.WRITE_BLOCK, "upload a t");
    succeeds("upload b t");
    succeeds("upload a t -s only");
    succeeds("download t -");
    assertThat(succeeds("resume").out()).contains(failed);
    assertThat(rows("t")).containsExactly("[1, a]", "[2, b]");
  }

  @Test
  void severalAreListedAndNoneIsRun() {
    String first = failsAt(Operation.WRITE_BLOCK, "upload a t");
    String second = failsAt(Operation.WRITE_BLOCK, "upload b t");
    assertThat(fails("resume")).contains(first, "'upload a t'", second, "'upload b t'");
    assertThat(emulator.count("t")).isZero();
    succeeds("resume " + second);
    assertThat(succeeds("resume").out()).contains(first);
    assertThat(rows("t")).containsExactly("[1, a]", "[2, b]");
  }

  @Test
  void transferThatWasRunAgainIsNotLoadedTwice() {
    String failed = failsAt(Operation.WRITE_BLOCK, "upload a t");
    String repeated = succeeds("upload ./a t -t 1").sessionId();
    assertThat(succeeds("resume").err()).contains(failed, repeated, "ran the same transfer");
    assertThat(rows("t")).containsExactly("[1, a]");
  }

  @Test
  void twoFailuresOfOneTransferNeedOneResume() {
    String first = failsAt(Operation.WRITE_BLOCK, "upload a t");
    failsAt(Operation.WRITE_BLOCK, "upload a t");
    succeeds("resume " + first);
    succeeds("resume");
    assertThat(rows("t")).containsExactly("[1, a]");
  }

  @Test
  void sameTransferBeforeTheFailureOrIntoAnotherProjectIsNoRepeat() {
    emulator.createProject("other");
    emulator.sql("CREATE TABLE other.t (id BIGINT, v STRING)");
    succeeds("upload a t");
    failsAt(Operation.WRITE_BLOCK, "upload a t");
    succeeds("upload a t --project other");
    succeeds("resume");
    assertThat(emulator.count("t")).isEqualTo(2);
  }

  @Test
  void failedPipeIsNotHiddenByASuccessAndDoesNotBlockALaterFailure() {
    standardInput = "3,c\n".getBytes(UTF_8);
    String pipe = failsAt(Operation.WRITE_BLOCK, "upload - t");
    succeeds("upload b t");
    assertThat(fails("resume")).contains(pipe, "cannot be resumed");
    failsAt(Operation.WRITE_BLOCK, "upload a t");
    succeeds("resume");
    assertThat(rows("t")).containsExactly("[1, a]", "[2, b]");
  }

  @Test
  void unreadableSessionIsNotTakenForFinished() throws IOException {
    String failed = failsAt(Operation.WRITE_BLOCK, "upload a t");
    succeeds("upload b t");
    write(SESSIONS + failed + "/session.properties", "");
    assertThat(fails("resume")).contains(failed, "damaged");
  }
}
