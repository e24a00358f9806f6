package dev.lethe.cli.stack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ShutdownTest {
  /** Says what is stopped, as it happens. */
  static final class Program {
    private Program() {}

    public static void main(String[] args) throws InterruptedException {
      Shutdown.handleSignals();
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
      Shutdown.add(
          () -> {
            // Time for a hook to overtake, if it could.
            Thread.sleep(200);
            System.out.println("older");
          });
      Shutdown.add(
          () -> {
            System.out.println("newer");
            throw new IOException("it fails to stop");
          });
      System.out.println("ready");
      if (args[0].equals("exit")) {
        System.exit(3);
      }
      Thread.sleep(Long.MAX_VALUE);
    }
  }

  @Test
  @Timeout(120)
  void aSignal_stopsThePartsNewestFirst_evenIfOneFails_andOnlyThenRunsTheHooks() throws Exception {
    Process process = start("wait");
    try (BufferedReader out = process.inputReader(UTF_8)) {
      assertThat(out.readLine()).isEqualTo("ready");

      // Process.destroy would close the output too.
      process.toHandle().destroy();

      assertThat(out.lines()).containsExactly("newer", "older", "hook");
      assertThat(process.waitFor()).isEqualTo(143);
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  @Timeout(120)
  void anExitFromElsewhere_stillStopsTheParts() throws Exception {
    Process process = start("exit");
    try (BufferedReader out = process.inputReader(UTF_8)) {
      assertThat(out.lines()).containsSubsequence("newer", "older");
      assertThat(process.waitFor()).isEqualTo(3);
    }
  }

  private static Process start(String then) throws IOException {
    return new ProcessBuilder(
            ProcessHandle.current().info().command().orElseThrow(),
            "-cp",
            System.getProperty("java.class.path"),
            Program.class.getName(),
            then)
        .redirectError(ProcessBuilder.Redirect.DISCARD)
        .start();
  }
}
