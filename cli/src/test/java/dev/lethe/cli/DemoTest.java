package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DemoTest {
  @Test
  void theDemo_tellsItsWholeStoryAndLeavesNoData(@TempDir Path scratch) throws Exception {
    Call demo = Child.run(scratch, "demo").exits(0);

    assertThat(demo.out())
        .containsSubsequence(
            "Allergic to peanuts",
            "erased: 2 memories",
            "alice@example.com: the read fails",
            "Prefers a window seat",
            "its root key is destroyed",
            "valid: final",
            "not valid");
    assertThat(demo.err()).doesNotContain("WARN", "ERROR", "Exception");
    assertThat(scratch).isDirectoryNotContaining("glob:**/lethe-demo*");
  }
}
