package dev.lethe.cli;

import static dev.lethe.cli.Call.lethe;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.cli.finality.Markers;
import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.cli.stack.Snapshot;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.store.drill.Adversary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FinalityCommandsTest {
  private static final String ALICE = "alice@example.com";

  @TempDir Path dir;

  @Test
  void auditFindsTheKeyInABackupUntilRotateAndDestroyEndsEverything() throws Exception {
    try (Rig rig = new Rig()) {
      Job job = rig.set("lethe.keyring.rotation-interval", "1 d").prepare().start(1);
      Path config = dir.resolve("lethe.yaml");
      Files.write(config, new ObjectMapper().writeValueAsBytes(rig.options()));
      String target = "--config=" + config;
      String certificates = "--certificates=" + dir;
      assertThat(lethe("rotate", target).exits(0).field("rotation")).isEqualTo("1");
      rig.sendInOrder(
          Command.write(ALICE, Memory.ofText("a")), Command.write("bob", Memory.ofText("b")));
      Path backup =
          Files.write(dir.resolve("backup"), Snapshot.take(rig.backends()).tables().get("keyring"));
      Adversary adversary = new Adversary();
      adversary.takeTables(rig.store().db(), "lethe");
      rig.sendInOrder(Command.erase(ALICE));

      assertThat(lethe("status", "--subject", ALICE, target, certificates).field("blockedBy"))
          .isEqualTo("the next rotation to start");
      assertThat(lethe("audit", "--subject", ALICE, backup, target).exits(1).out())
          .contains("an erased key still opens");
      assertThat(lethe("rotate", target).exits(0).field("step")).isEqualTo("finished");
      assertThat(lethe("status", "--subject", ALICE, target, certificates).field("stage"))
          .isEqualTo("final");
      assertThat(lethe("audit", "--subject", ALICE, backup, target).exits(0).field("recoverable"))
          .isEqualTo("false");

      for (String wrong : List.of("", "yes\n", "destroy another.example/log\n")) {
        assertThat(Call.withInput(wrong, "destroy", target, certificates).exits(2).err())
            .contains("Nothing was destroyed");
      }
      adversary.takeTables(rig.store().db(), "lethe");
      assertThat(adversary.attack(rig.store().vault()).rows()).containsExactly("b");

      Call destroyed =
          Call.withInput("destroy " + rig.folder().origin() + "\n", "destroy", target, certificates)
              .exits(0);
      assertThat(
              lethe("verify", destroyed.field("certificate"), "--key", rig.folder().verifierKeys())
                  .exits(0)
                  .field("stage"))
          .isEqualTo("final");
      assertThat(adversary.attack(rig.store().vault()).rows()).isEmpty();
      assertThat(lethe("recall", "--subject", "bob", target).exits(2).err())
          .contains("was destroyed");
      job.awaitFailure();
      assertThat(rig.start(1).awaitFailure()).hasStackTraceContaining("was destroyed");
    }
  }

  @Test
  void copiedPostgresFolderIsRefusedUntilRestoredAndDebugLogsHoldNothingPersonal()
      throws Exception {
    Path data = dir.resolve("data");
    String target = "--data=" + data;
    Call.withInput(
            """
            {"type":"write","subject":"alice@example.com","text":"alice's"}
            {"type":"write","subject":"bob","text":"bob's"}
            """,
            "run",
            "-",
            target)
        .exits(0);
    copy(data.resolve("postgres"), dir.resolve("backup"));
    Markers markers = new Markers();
    List<Command> later =
        List.of(
            Command.write("bob", markers.memory("not in the backup")),
            Command.erase(ALICE),
            Command.erase(markers.word),
            Command.write(markers.word, markers.memory("refused")));
    Path input =
        Files.write(
            dir.resolve("input"),
            later.stream().map(c -> new String(CommandWriter.toJson(c), UTF_8)).toList());
    try (Child run = Child.logging("debug", dir, "run", input, target)) {
      String log = run.awaitExit().exits(0).err();
      assertThat(log).contains("DEBUG");
      assertThat(markers.in(log.getBytes(UTF_8))).isEmpty();
    }
    FileUtils.deleteDirectory(data.resolve("postgres").toFile());
    Files.move(dir.resolve("backup"), data.resolve("postgres"));

    assertThat(lethe("recall", "--subject", ALICE, target).exits(2).err())
        .contains("lethe restore");
    assertThat(lethe("restore", target).exits(0).lines())
        .containsExactly(
            Call.json(
                "{\"restored\":true,\"lacked\":1,\"recovered\":0,\"erased\":0,\"lost\":1,\"keysLost\":0,\"notesLost\":0,\"unlogged\":0}"));
    assertThat(lethe("recall", "--subject", ALICE, target).exits(1).out()).isEmpty();
    assertThat(lethe("recall", "--subject", "bob", target).exits(0).column("text"))
        .containsExactly("bob's");
    lethe("log", "verify", data.resolve("anchor"), "--key", data.resolve("log.vkey")).exits(0);
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> files = Files.walk(from)) {
      for (Path file : files.toList()) {
        Files.copy(file, to.resolve(from.relativize(file)), StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
  }
}
