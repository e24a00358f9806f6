package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The default model, fetched by name, through the real job. */
@Tag("outside")
class InversionDemoTest {
  @Test
  void aNameThatWasRecoveredFromItsVector_scoresAsNoiseAfterTheErasure(@TempDir Path scratch)
      throws Exception {
    Call demo = Child.run(scratch, "demo", "inversion").exits(0);

    assertThat(demo.out())
        .containsSubsequence(
            "no text, and 384 numbers",
            "yuki morimoto",
            "measured: score 1.0",
            "the erasure is final",
            "ciphertexts found: 1; wrapped keys of hers tried: 1")
        // The score is that of a new ciphertext, and so may fall just below zero.
        .containsPattern("nothing-opened: score -?0\\.[0-6], against 0\\.[0-6] for noise");
    assertThat(demo.err()).doesNotContain("WARN", "ERROR", "Exception");
    assertThat(demo.err()).doesNotContainIgnoringCase("morimoto");
  }
}
