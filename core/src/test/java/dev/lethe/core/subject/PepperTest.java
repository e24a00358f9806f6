package dev.lethe.core.subject;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Subject;
import dev.lethe.core.crypto.Secret;
import java.security.GeneralSecurityException;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

class PepperTest {
  private final Pepper pepper = new Pepper(Secret.of(new byte[32]));

  private static byte[] hmac(byte[] key, String message) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    return mac.doFinal(message.getBytes(UTF_8));
  }

  @Test
  void saltAndRef_followThePublishedFormula() throws GeneralSecurityException {
    Pepper.Identity identity = pepper.identify(Subject.of("acme", " Zoë@Example.com"));

    byte[] key = hmac(new byte[32], "lethe/1 pseudonyms");
    assertThat(identity.salt()).isEqualTo(hmac(key, "\0\0\0\4acme\0\0\0\20zoë@example.com"));
    assertThat(identity.ref().bytes()).isEqualTo(hmac(identity.salt(), "zoë@example.com"));
  }

  @Test
  void anotherPepperOrAnotherSplitOfTenantAndId_givesAnotherRef() {
    assertThat(
            List.of(
                pepper.identify(Subject.of("a", "bc")).ref(),
                pepper.identify(Subject.of("ab", "c")).ref(),
                pepper.identify(Subject.of("abc")).ref(),
                new Pepper(Secret.generate()).identify(Subject.of("abc")).ref()))
        .doesNotHaveDuplicates();
  }

  @Test
  void aRequestDigest_dependsOnSubjectTypeAndId() {
    Pepper.Identity ada = pepper.identify(Subject.of("ada"));

    assertThat(ada.requestDigest("erase", "1"))
        .isEqualTo(pepper.identify(Subject.of("ada")).requestDigest("erase", "1"))
        .isNotEqualTo(ada.requestDigest("erase", "2"))
        .isNotEqualTo(ada.requestDigest("reopen", "1"))
        .isNotEqualTo(pepper.identify(Subject.of("ben")).requestDigest("erase", "1"));
  }

  @Test
  void aSealedSalt_opensOnlyBesideItsOwnRef() {
    Pepper.Identity ada = pepper.identify(Subject.of("ada"));
    byte[] sealed = pepper.sealSalt(ada);

    assertThat(pepper.openSalt(ada.ref(), sealed)).isEqualTo(ada.salt());
    assertThat(pepper.isTenants(ada.tenant(), ada.ref(), sealed)).isTrue();
    assertThat(pepper.isTenants("another", ada.ref(), sealed)).isFalse();
    assertThatThrownBy(() -> pepper.openSalt(Ref.NOBODY, sealed))
        .isInstanceOf(IntegrityException.class);
  }
}
