package dev.lethe.core.certificate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.certificate.Cases.Case;
import dev.lethe.core.command.Subject;
import dev.lethe.core.note.VerifierKey;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The Java verifier's half of the shared cases. The other is cli's VerifierPageTest. */
class CasesTest {
  @ParameterizedTest
  @MethodSource("dev.lethe.core.certificate.Cases#all")
  void aSharedCase_hasItsExpectedOutcome(Case shared) {
    if (shared.valid()) {
      assertThat(claim(shared)).isEqualTo(shared.expected());
    } else {
      assertThatThrownBy(() -> claim(shared))
          .isInstanceOf(IntegrityException.class)
          .hasMessageContaining(shared.expected());
    }
  }

  private static String claim(Case shared) {
    Verdict verdict =
        Verifier.verify(
            Certificate.parse(shared.file().getBytes(UTF_8)),
            VerifierKey.parseAll(SampleCertificates.KEYS),
            shared.subject() == null ? null : Subject.of(shared.subject()).id());
    String reach = verdict.scope().equals("all") ? " all" : " part";
    return verdict.stage() + (verdict.everyone() ? " everyone" : reach);
  }
}
