package dev.lethe.chaos.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A program that has run to its end. */
record Call(int status, String out, String err) {
  static Call run(Path dir, Map<String, String> environment, List<?> command) throws Exception {
    Path out = Files.createTempFile(dir, "out", ".log");
    Path err = Files.createTempFile(dir, "err", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command.stream().map(Object::toString).toList())
            .directory(dir.toFile())
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      assertThat(process.waitFor(3, TimeUnit.MINUTES)).as("%s has ended", command.get(0)).isTrue();
      return new Call(process.exitValue(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroy();
    }
  }

  static Call run(Path dir, Object... command) throws Exception {
    return run(dir, Map.of(), List.of(command));
  }

  /** Returns the output of a call that must have succeeded. */
  String succeeded() {
    assertThat(status).as("the status after:%n%s%s", out, err).isZero();
    return out;
  }
}
