package io.maxcompute.connector.common.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.WriteMode;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import io.maxcompute.connector.emulator.fault.Rule;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CredentialsTest extends OnEmulator {
  /** Issues one token until it is refused, then another. */
  public static final class Rotating implements CredentialsProvider {
    private volatile String token = "token-a";

    @Override
    public Credentials get() {
      return new Credentials("temporary", "secret", token);
    }

    @Override
    public void refresh(Credentials refused) {
      token = "token-b";
    }
  }

  /** Gives a key once, and then fails with an error that shows it. */
  public static final class Failing implements CredentialsProvider {
    private final AtomicBoolean asked = new AtomicBoolean();

    @Override
    public Credentials get() {
      if (asked.getAndSet(true)) {
        throw new IllegalStateException("cannot renew token-b");
      }
      return new Credentials("temporary", "secret", "token-b");
    }
  }

  /** Has a new token after each refusal. */
  public static final class Expiring implements CredentialsProvider {
    private final AtomicInteger refusals = new AtomicInteger();

    @Override
    public Credentials get() {
      String token = "token-" + refusals.get();
      EMULATOR.accounts().addTemporary("temporary", "secret", token);
      return new Credentials("temporary", "secret", token);
    }

    @Override
    public void refresh(Credentials refused) {
      refusals.incrementAndGet();
    }
  }

  /** Never gives a key. */
  public static final class Broken implements CredentialsProvider {
    @Override
    public Credentials get() {
      throw new IllegalStateException("not set up");
    }
  }

  @BeforeEach
  void expireTheFirstTokenAfterOneBlock() {
    EMULATOR
        .accounts()
        .addTemporary("temporary", "secret", "token-a")
        .addTemporary("temporary", "secret", "token-b");
    on(Operation.WRITE_BLOCK)
        .once()
        .inject(Fault.run(() -> EMULATOR.accounts().revoke("token-a")).afterApplying());
  }

  @Test
  void aProviderIsAskedAgainWhenItsTokenExpires() {
    MaxCompute service = connect("credentials.provider", Rotating.class.getName());
    Jobs.write(service, "t", WriteMode.APPEND, List.of(Jobs.ids(1, 2), Jobs.ids(3, 4)));
    assertThat(EMULATOR.rows("t")).containsExactlyInAnyOrderElementsOf(Jobs.ids(1, 4));
  }

  @Test
  void aFixedTokenFailsAtOnceSayingThatItExpired() {
    MaxCompute service =
        connect(
            "access-key-id",
            "temporary",
            "access-key-secret",
            "secret",
            "security-token",
            "token-a");
    assertThatThrownBy(
            () ->
                Jobs.write(service, "t", WriteMode.APPEND, List.of(Jobs.ids(1, 2), Jobs.ids(3, 4))))
        .hasMessageContainingAll("expired", "credentials.provider")
        .message()
        .doesNotContain("token-a");
    assertThat(EMULATOR.requests(Operation.WRITE_BLOCK)).hasSize(2);
    assertThat(EMULATOR.rows("t")).isEmpty();
  }

  @Test
  void aRegionSwitchesToV4Signatures() {
    assertThat(Jobs.read(connect("region", "cn-hangzhou"), "t")).isEmpty();
    assertThat(EMULATOR.requests().get(0).headers().get("authorization"))
        .contains("/cn-hangzhou/odps/aliyun_v4_request:");
  }

  @Test
  void aProviderThatStopsWorkingLeavesItsKeyInUse() {
    try (CapturedLog log = new CapturedLog()) {
      assertThat(Jobs.read(connect("credentials.provider", Failing.class.getName()), "t"))
          .isEmpty();
      assertThat(log.text()).containsOnlyOnce("cannot renew ***").doesNotContain("token-b");
    }
  }

  @Test
  void aProviderThatHasNeverWorkedIsGivenUpSoon() {
    assertThatThrownBy(
            () -> Jobs.read(connect("credentials.provider", Broken.class.getName()), "t"))
        .hasMessageContainingAll("not set up", "after 5 tries");
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403})
  void anExpiredAuthenticationIsTriedOnceMoreWithAProvider(int status) {
    Rule rule = on(Operation.GET_TABLE).inject(Fault.error(status, "AuthenticationRequestExpired"));
    assertThatThrownBy(
            () -> Jobs.read(connect("credentials.provider", Expiring.class.getName()), "t"))
        .hasMessageContainingAll("may have expired", "clock", "after 2 tries");
    assertThat(rule.hits()).isEqualTo(2);
    assertThat(EMULATOR.requests())
        .map(request -> request.headers().get("authorization-sts-token"))
        .doesNotHaveDuplicates();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          500 | InternalServerError | ODPS-0010000:System internal error - need ak v3 support
          500 | InternalServerError | AccessKey acl denied
          400 | InvalidParameter    | ODPS-0410051:Invalid credentials
          401 | Unauthorized        | The authorization header is invalid or missing
          """)
  void aRefusedV4SignatureIsReplacedOnceForEachEndpoint(int status, String code, String message) {
    String key = UUID.randomUUID().toString();
    EMULATOR.accounts().add(key, "old-secret");
    Rule rule =
        on(Operation.values())
            .when(request -> request.headers().get("authorization").contains("aliyun_v4"))
            .inject(Fault.error(status, code, message));
    MaxCompute service =
        connect(
            "region", "cn-hangzhou",
            "access-key-id", key,
            "access-key-secret", "old-secret",
            "retry.timeout", "5s");
    Jobs.write(service, "p", WriteMode.APPEND, List.of(List.of(List.of(1L, "x", "a"))));
    assertThat(EMULATOR.count("p")).isOne();
    assertThat(rule.hits()).isEqualTo(2);
  }

  @Test
  void aFallbackThatDoesNotHelpIsUndone() {
    MaxCompute service = connect("region", "cn-hangzhou");
    on(Operation.GET_TABLE)
        .times(2)
        .inject(Fault.error(400, "InvalidParameter", "ODPS-0410051:Invalid credentials"));
    assertThatThrownBy(() -> Jobs.read(service, "t")).hasMessageContaining("Check 'access-key-id'");
    Jobs.read(service, "t");
    assertThat(EMULATOR.requests().get(2).headers().get("authorization")).contains("aliyun_v4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"can/ary+t=", "can%2Fary%2Bt%3D", "canary-secret"})
  void aRefusalThatQuotesTheKeyIsShownWithoutIt(String quoted) {
    EMULATOR.accounts().addTemporary("quoted", "canary-secret", "can/ary+t=");
    MaxCompute service =
        connect(
            "access-key-id", "quoted",
            "access-key-secret", "canary-secret",
            "security-token", "can/ary+t=");
    on(Operation.CREATE_DOWNLOAD).inject(Fault.error(401, "Unauthorized", "bad [" + quoted + "]"));
    assertThatThrownBy(() -> Jobs.read(service, "t")).hasMessageContaining("bad [***]");
  }

  @Test
  void aMistypedProviderGetsASuggestion() {
    assertThatThrownBy(() -> connect("credentials.provider", "oidk"))
        .hasMessageContaining("Did you mean 'oidc'?");
    assertThatThrownBy(() -> connect("credentials.provider", "java.lang.String"))
        .hasMessageContaining("must implement");
  }
}
