package dev.lethe.core.certificate;

import static dev.lethe.core.certificate.SampleCertificates.ref;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.certificate.Verdict.Finality;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.merkle.MemoryLog;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VerifierTest {
  private static final String ALICE = "alice@example.com";
  private static final String ALIAS = "slack:U024BE7LH";
  private static final byte[] SALT = Primitives.random(32);
  private static final byte[] ALIAS_SALT = Primitives.random(32);
  private static final String ERASE =
      """
      {"v":1,"type":"erase","subject":"%s","receivedAt":"2027-01-02T10:00:00Z",
       "committedAt":"2027-01-02T10:00:01Z","basis":"gdpr-17","memories":3,"aliases":["%s"],
       "more":null}"""
          .formatted(ref(SALT, ALICE), ref(ALIAS_SALT, ALIAS));

  private final MemoryLog log = new MemoryLog();
  private final long early = log.append(finalOf(1));
  private final long erasure = log.append(ERASE);
  private final long write = log.append(ERASE.replace("\"erase\"", "\"write\""));
  private final long finished = log.append(finalOf(erasure));

  @Test
  void erasureAlone_isAnchored() {
    Verdict verdict = verify(json(SALT, erasure), ALICE);

    assertThat(verdict.stage()).isEqualTo("anchored");
    assertThat(verdict.everyone()).isFalse();
    assertThat(verdict)
        .isEqualTo(
            new Verdict(
                MemoryLog.ORIGIN,
                4,
                erasure,
                "all",
                Instant.parse("2027-01-02T10:00:00Z"),
                Instant.parse("2027-01-02T10:00:01Z"),
                "gdpr-17",
                3L,
                verdict.fields(),
                null));
    assertThat(verdict.fields()).containsKey("more");
  }

  @Test
  void erasureWithItsFinalEntry_isFinal() {
    Verdict verdict = verify(json(SALT, erasure, finished), null);

    assertThat(verdict.stage()).isEqualTo("final");
    assertThat(verdict.finality())
        .isEqualTo(
            new Finality(
                finished,
                Instant.parse("2027-01-02T10:00:09Z"),
                7,
                "root-6",
                "destroyed",
                List.of(Map.of("name", "graph"))));
  }

  @Test
  void subject_mustBeTheErasedOneOrACoveredAlias() {
    assertThat(verify(json(ALIAS_SALT, erasure), ALIAS).index()).isEqualTo(erasure);
    fails(json(SALT, erasure), "bob@example.com", "not for this subject");
    fails(json(ALIAS_SALT, erasure), ALICE, "not for this subject");
    fails(json(new byte[0], erasure), null, "salt");
  }

  @Test
  void erasureOfEveryone_tiesToNoSubject() {
    long destroy =
        log.append(
            "{\"v\":1,\"type\":\"destroy\",\"committedAt\":\"2027-01-02T10:00:01Z\",\"subjects\":12}");
    String json = json(new byte[0], destroy, log.append(finalOf(destroy)));

    assertThat(verify(json, null).everyone()).isTrue();
    assertThat(verify(json, null).fields()).containsEntry("subjects", 12L);
    fails(json, ALICE, "no subject can be tied");
    fails(json(SALT, destroy), null, "no subject can be tied");
  }

  @Test
  void genuineEntriesInAWrongCombination_fail() {
    fails(json(SALT), null, "one erasure");
    fails(json(SALT, write), ALICE, "not an erasure");
    fails(json(SALT, finished, erasure), null, "not an erasure");
    fails(json(SALT, erasure, write), null, "not a final entry");
    fails(json(SALT, erasure, early), null, "comes before");
    fails(json(SALT, log.append(ERASE), finished), null, "another erasure");
    fails(json(SALT, erasure, finished, write), null, "at most one final");
  }

  @Test
  void provenEntryOfAnUnknownShape_fails() {
    fails(json(SALT, log.append(ERASE.replace("\"v\":1", "\"v\":2"))), null, "version 2");
    fails(json(SALT, log.append(ERASE.replace(":3,", ":\"3\","))), null, "\"memories\"");
    fails(json(SALT, log.append(ERASE.replace("\"more\"", "\"basis\""))), null, "twice");
    long vague = log.append(finalOf(erasure).replace("\"destroyed\"", "\"kept\""));
    fails(json(SALT, erasure, vague), null, "\"input\"");
  }

  @Test
  void certificateFromAForgersLog_fails() {
    MemoryLog forged = new MemoryLog();
    long index = forged.append(ERASE);
    fails(
        text(Certificate.assemble(forged.read(), forged.note(), SALT, index)),
        ALICE,
        "not signed by a trusted key");
    fails(text(Certificate.assemble(forged.read(), log.note(), SALT, index)), ALICE, "proof");
  }

  @Test
  void anyByteChanged_fails() {
    byte[] json = json(SALT, erasure, finished).getBytes(UTF_8);
    for (int i = 0; i < json.length; i++) {
      byte[] changed = json.clone();
      changed[i] ^= 1;
      assertThatThrownBy(() -> Verifier.verify(Certificate.parse(changed), log.keys(), ALICE))
          .as("byte %d", i)
          .isInstanceOf(IntegrityException.class);
    }
  }

  @Test
  void savedWithAByteOrderMarkAndCrLf_verifies() {
    String saved = "\uFEFF" + json(SALT, erasure).replace(",\"", ",\r\n\"") + "\r\n";
    assertThat(verify(saved, ALICE).stage()).isEqualTo("anchored");
  }

  @Test
  void malformedFile_failsWithTheCause() {
    String json = json(SALT, erasure);
    fails("", null, "not a JSON object");
    fails(json.substring(0, 200), null, "not valid JSON");
    fails(json + "{}", null, "followed by more");
    fails(json + " ".repeat(Certificate.MAX_BYTES), null, "is over");
    fails("{\"format\":" + "[".repeat(100_000), null, "not valid JSON");
    fails(json.replace("certificate/1", "certificate/2"), null, "\"format\"");
    fails("{\"stage\":\"final\"," + json.substring(1), null, "a field other than");
    fails("{\"entries\":[]," + json.substring(1), null, "twice");
    fails(json.replace("\"index\":1", "\"index\":-1"), null, "\"index\"");
    fails(json.replace("\"proof\":[", "\"proof\":[null,"), null, "\"proof\"");
  }

  private String json(byte[] salt, long... indexes) {
    return text(Certificate.assemble(log.read(), log.note(), salt, indexes));
  }

  private static String text(Certificate certificate) {
    return new String(certificate.toJson(), UTF_8);
  }

  private Verdict verify(String json, String subject) {
    return Verifier.verify(Certificate.parse(json.getBytes(UTF_8)), log.keys(), subject);
  }

  private void fails(String json, String subject, String cause) {
    assertThatThrownBy(() -> verify(json, subject))
        .isInstanceOf(IntegrityException.class)
        .hasMessageContaining(cause);
  }

  private static String finalOf(long erasure) {
    return """
        {"v":1,"type":"final","erasure":%d,"at":"2027-01-02T10:00:09Z","rotation":7,
         "destroyedRoot":"root-6","input":"destroyed","stores":[{"name":"graph"}]}"""
        .formatted(erasure);
  }
}
