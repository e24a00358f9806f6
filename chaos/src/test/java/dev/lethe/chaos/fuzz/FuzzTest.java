package dev.lethe.chaos.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.chaos.rig.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Jazzer brings native code for few platforms, and ends its JVM, so each run gets its own. */
@Tag("outside")
class FuzzTest {
  private static final int SECONDS = Integer.getInteger("fuzz.seconds", 10);

  /** With 0, Jazzer draws one. */
  private static final int SEED = Integer.getInteger("fuzz.seed", 1);

  @ParameterizedTest
  @ValueSource(strings = {"commands", "sealed-records", "notes", "certificates", "tiles"})
  void mutatedInputIsRefusedOrReadAsItWasMade(String parser, @TempDir Path corpus)
      throws IOException {
    Path findings = Files.createDirectories(Path.of("target", "fuzz", parser));
    Path log = findings.resolve("jazzer.log");
    List<String> command =
        Child.java(
            System.getProperty("java.class.path"),
            "com.code_intelligence.jazzer.Jazzer",
            "--target_class=" + Target.class.getName(),
            "--target_args=" + parser + " " + corpus,
            "--instrumentation_includes=dev.lethe.core.**",
            "--reproducer_path=" + findings,
            "-artifact_prefix=" + findings + "/",
            "-max_total_time=" + SECONDS,
            "-seed=" + SEED,
            "-timeout=30",
            corpus.toString());

    Process jazzer =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();

    int status = jazzer.onExit().join().exitValue();
    String said = Files.readString(log, ISO_8859_1);
    assertThat(status).as(said).isZero();
    assertThat(said).containsPattern("Done \\d{3,} runs");
  }
}
