package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EarlyStopTest {
  @Test
  void sigtermWhileTheStackStarts_stillStopsTheDatabaseCleanly(@TempDir Path scratch)
      throws Exception {
    Path data = scratch.resolve("data");
    Path log = data.resolve("postgres/postgres.log");
    try (Child up = Child.start(scratch, "up", "--data", data, "--free-ports")) {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(10))
          .until(() -> Files.exists(log) && Files.readString(log).contains("starting PostgreSQL"));
      assertThat(data.resolve("endpoints.json")).as("the stack is not ready yet").doesNotExist();

      up.process().destroy();

      assertThat(up.awaitExit().err()).doesNotContain("\tat ");
    }
    assertThat(Files.readString(log)).contains("database system is shut down");
    assertThat(data.resolve("postgres/data/postmaster.pid")).doesNotExist();
    assertThat(data.resolve("endpoints.json")).doesNotExist();
  }
}
