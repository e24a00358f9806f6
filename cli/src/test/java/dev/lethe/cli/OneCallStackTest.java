package dev.lethe.cli;

import static dev.lethe.cli.Call.lethe;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.cli.stack.DataFolder;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.VerifierKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A folder that one {@code lethe run} has filled, and the calls that a user makes afterwards. */
class OneCallStackTest {
  @TempDir static Path scratch;

  private static Path data;
  private static Path keys;
  private static Call run;
  private static Path certificate;

  @BeforeAll
  static void runAFile() throws Exception {
    data = scratch.resolve("my data");
    keys = data.resolve("log.vkey");
    String lines =
        """
        \uFEFF{"type":"write","id":"m-1","subject":"canary@example.com","text":"canary text"}
        {"type":"write","id":"m-2","subject":"canary-bob","text":"canary ü","embedding":[0.1,-0.0],"metadata":{"a":"canary"}}

        {"type":"write","subject":"canary-bob","text":"%s"}
        {"type":"write","id":"m-3","subject":"canary-bob","txet":"x"}
        {"type":"erase","id":"dsr-7","subject":"Canary@Example.com","basis":"gdpr-17"}
        {"type":"write","id":"m-4","subject":"canary@example.com","text":"canary late"}
        {"type":"erase","id":"dsr-8","subject":"canary@example.com"}"""
            .formatted("x".repeat(3 << 20))
            .replace("\n", "\r\n");
    Path file = Files.writeString(scratch.resolve("commands.jsonl"), lines);
    run = Child.run(scratch, "run", file, "--data", data).exits(1);
    certificate = Path.of(run.column("certificate").get(4));
  }

  @Test
  void run_answersEveryLineInOrderAndTakesErasuresToFinal() {
    assertThat(run.column("line")).containsExactly("1", "2", "4", "5", "6", "7", "8");
    assertThat(run.column("id"))
        .containsExactly("m-1", "m-2", "null", "m-3", "dsr-7", "m-4", "dsr-8");
    assertThat(run.column("outcome"))
        .containsExactly(
            "stored", "stored", "rejected", "rejected", "erased", "refused", "already-erased");
    assertThat(run.column("code"))
        .containsSubsequence("too-large", "unknown-field", "subject-erased");
    assertThat(run.column("stage")).containsExactly("", "", "", "", "final", "", "final");
    assertThat(run.column("certificate")).last().isEqualTo(certificate.toString());
    assertThat(certificate).hasParent(data.resolve("certificates"));
    assertThat(run.err()).contains("7 commands").doesNotContain("WARN", "ERROR", "Exception");
  }

  @Test
  void aRefusedWrite_cannotBeOpenedOnceTheCallHasEnded() throws IOException {
    String late = "{\"type\":\"write\",\"subject\":\"canary@example.com\",\"text\":\"canary\"}";
    Path file = Files.writeString(scratch.resolve("late.jsonl"), late);

    assertThat(lethe("run", file, "--data", data).exits(0).field("outcome")).isEqualTo("refused");

    Call audit =
        lethe("audit", "--subject", "canary@example.com", "--data", data, data.resolve("kafka"));
    assertThat(audit.exits(0).field("sealedRecords")).isNotEqualTo("0");
  }

  @Test
  void anOversizedLine_isNotReportedWithTheSizeThatItWasCutTo() {
    assertThat(run.column("reason").get(2)).contains("1 MiB").doesNotContain("10485");
  }

  @Test
  void noFileInTheFolder_holdsAnIdOrAText() throws IOException {
    try (Stream<Path> all = Files.walk(data)) {
      List<Path> files = all.filter(Files::isRegularFile).toList();
      assertThat(files).contains(certificate).anyMatch(file -> file.toString().contains("pg_wal"));
      for (Path file : files) {
        assertThat(Files.readString(file, ISO_8859_1).contains("canary")).as("%s", file).isFalse();
      }
    }
  }

  @Test
  void recall_printsTheLivingAndNothingOfTheErased() {
    Call bob = lethe("recall", "--subject", "canary-bob", "--data", data).exits(0);

    assertThat(bob.field("text")).isEqualTo("canary ü");
    assertThat(bob.out()).contains("\"id\":\"m-2\"", "[0.1,-0.0]", "{\"a\":\"canary\"}");
    assertThat(lethe("recall", "--subject", "canary@example.com", "--data", data).exits(1).out())
        .isEmpty();
  }

  @Test
  void verify_acceptsTheCertificateUnderAKeyFileOrItsText() throws IOException {
    for (Object key : List.of(keys, Files.readAllLines(keys).get(0))) {
      Call verdict =
          lethe("verify", certificate, "--key", key, "--subject", "CANARY@example.com").exits(0);
      assertThat(Stream.of("valid", "stage", "subject", "memories", "basis").map(verdict::field))
          .containsExactly("true", "final", "matches", "1", "gdpr-17");
    }
  }

  @Test
  void verify_refusesTamperingAnotherKeyAndAnotherSubject() throws IOException {
    JsonNode json = Call.json(Files.readString(certificate));
    ObjectNode erasure = (ObjectNode) json.path("entries").path(0);
    String entry = new String(erasure.path("entry").binaryValue(), ISO_8859_1);
    erasure.put("entry", entry.replace("\"memories\":1", "\"memories\":2").getBytes(ISO_8859_1));
    Path tampered = Files.writeString(scratch.resolve("tampered.json"), json.toString());
    VerifierKey sameName = LocalSigner.generate(new DataFolder(data).origin()).verifierKey();

    assertThat(
            List.of(
                lethe("verify", tampered, "--key", keys),
                lethe("verify", keys, "--key", keys),
                lethe("verify", certificate, "--key", sameName),
                lethe("verify", certificate, "--key", keys, "--subject", "canary-bob")))
        .allSatisfy(call -> assertThat(call.exits(1).field("valid")).isEqualTo("false"));
    assertThat(lethe("verify", scratch.resolve("absent.json"), "--key", keys).exits(2).err())
        .contains("absent.json: no such file");
  }

  @Test
  void logVerify_acceptsTheLogAndRefusesItsCheckpointWithoutTheTiles(@TempDir Path cut)
      throws IOException {
    Call verdict = lethe("log", "verify", data.resolve("anchor"), "--key", keys).exits(0);
    Path checkpoint = Files.copy(data.resolve("anchor/checkpoint"), cut.resolve("checkpoint"));

    assertThat(verdict.field("size")).isEqualTo(Files.readAllLines(checkpoint).get(1));
    assertThat(lethe("log", "verify", cut, "--key", keys).exits(1).field("valid"))
        .isEqualTo("false");
  }

  @Test
  void afterKeygen_theNewKeySignsAndOldCertificatesStillVerify() throws IOException {
    Path old = Files.copy(certificate, scratch.resolve("old.json"));
    Path fresh = scratch.resolve("fresh");

    String successor = lethe("keygen", "--data", data).exits(0).out().strip();
    Call saved =
        lethe("certificate", run.column("erasure").get(4), "--data", data, "--certificates", fresh);

    assertThat(new DataFolder(data).signingKeys()).hasSize(1);
    lethe("verify", old, "--key", keys).exits(0);
    lethe("verify", old, "--key", successor).exits(1);
    lethe("verify", saved.exits(0).field("certificate"), "--key", successor).exits(0);
    lethe("log", "verify", data.resolve("anchor"), "--key", successor).exits(0);
  }

  @Test
  @Timeout(120)
  void aMemoryThatExpiresWhileTheStackIsStopped_isDestroyedByStatus() throws IOException {
    String lapsed = "{\"type\":\"write\",\"subject\":\"eve\",\"text\":\"t\",\"expires\":1}";
    Path file = Files.writeString(scratch.resolve("lapsed.jsonl"), lapsed);
    assertThat(lethe("run", file, "--data", data).exits(0).field("outcome")).isEqualTo("stored");

    // Its timer is due at the end of the present rotation interval.
    Call status;
    do {
      status = lethe("status", "--subject", "eve", "--data", data).exits(0);
    } while (!status.field("memories").equals("0"));

    assertThat(status.field("state")).isEqualTo("unknown");
  }
}
