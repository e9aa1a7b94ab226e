package io.maxcompute.connector.common.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.maxcompute.connector.common.Jobs;
import io.maxcompute.connector.common.OnEmulator;
import io.maxcompute.connector.common.config.Credentials;
import io.maxcompute.connector.common.config.CredentialsProvider;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.WriteMode;
import io.maxcompute.connector.emulator.fault.Fault;
import io.maxcompute.connector.emulator.fault.Operation;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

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
  void aMistypedProviderGetsASuggestion() {
    assertThatThrownBy(() -> connect("credentials.provider", "oidk"))
        .hasMessageContaining("Did you mean 'oidc'?");
    assertThatThrownBy(() -> connect("credentials.provider", "java.lang.String"))
        .hasMessageContaining("must implement");
  }
}
