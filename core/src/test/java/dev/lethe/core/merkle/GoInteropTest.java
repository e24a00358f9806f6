package dev.lethe.core.merkle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.note.P256Signer;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.StrictBase64;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Go's sumdb libraries as the judge. Each acceptance has a tampered twin that they must refuse. */
@Tag("outside")
class GoInteropTest {
  private static final MemoryLog LOG = MemoryLog.of(70_000);
  private static final String KEY = LOG.signer.verifierKey().toString();

  @TempDir static Path folder;
  private static String program;
  private static String note;

  @BeforeAll
  static void build() throws Exception {
    program = folder.resolve("gocheck").toString();
    try {
      assertThat(run(List.of("go", "build", "-C", "src/test/go", "-buildvcs=false", "-o", program)))
          .doesNotContain("exit status");
    } catch (IOException e) {
      throw new AssertionError("this suite needs Go on PATH", e);
    }
    LOG.writeTo(folder);
    note = folder.resolve("checkpoint").toString();
  }

  @Test
  void checkpointWithBothSignatures_isAcceptedUnderEitherKey() throws Exception {
    Signer p256 = P256Signer.generate(MemoryLog.ORIGIN);
    String signed = LOG.checkpoint().sign(List.of(LOG.signer, p256));
    String tampered = signed.replace("\n70000\n", "\n70001\n");

    for (String key : List.of(KEY, p256.verifierKey().toString())) {
      assertThat(go(List.of(), "checkpoint", key, save(signed))).isEqualTo("ok");
      assertThat(go(List.of(), "checkpoint", key, save(tampered))).contains("invalid signature");
    }
  }

  @Test
  void privateKeyText_signsTheSameNoteInGo() throws Exception {
    assertThat(go(List.of(), "signer", KEY, note, LOG.signer.exposeSecret())).isEqualTo("ok");
    assertThat(go(List.of(), "signer", KEY, note, new MemoryLog().signer.exposeSecret()))
        .startsWith("refused");
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 255, 256, 65_535, 65_536, 69_887, 69_999})
  void inclusionProof_isAccepted(long index) throws Exception {
    List<byte[]> proof = LOG.read().inclusionProof(index);
    String[] claim = {"inclusion", KEY, note, "" + index, "entry " + index};

    assertThat(go(proof, claim)).isEqualTo("ok");
    proof.get(0)[0] ^= 1;
    assertThat(go(proof, claim)).startsWith("refused");
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 7, 256, 257, 65_536, 69_999})
  void consistencyProof_isAccepted(long oldSize) throws Exception {
    List<byte[]> proof = LOG.read().consistencyProof(oldSize);
    String old = save(MemoryLog.of(oldSize).checkpoint().sign(List.of(LOG.signer)));

    assertThat(go(proof, "consistency", KEY, note, old)).isEqualTo("ok");
    proof.get(0)[0] ^= 1;
    assertThat(go(proof, "consistency", KEY, note, old)).startsWith("refused");
  }

  @Test
  void hashTiles_areReadAndAuthenticated() throws Exception {
    assertThat(go(List.of(), "tiles", KEY, note, folder.toString())).isEqualTo("ok");
    Files.write(folder.resolve("tile/0/100"), new byte[8192]);
    assertThat(go(List.of(), "tiles", KEY, note, folder.toString())).contains("inconsistent tile");
  }

  private static String save(String text) throws IOException {
    return Files.writeString(Files.createTempFile(folder, "note", ""), text).toString();
  }

  private static String go(List<byte[]> proof, String... claim) throws Exception {
    List<String> command = new ArrayList<>(List.of(program));
    command.addAll(List.of(claim));
    proof.forEach(hash -> command.add(StrictBase64.encode(hash)));
    return run(command);
  }

  private static String run(List<String> command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    return process.waitFor() == 0 ? output : output + "\nexit status " + process.exitValue();
  }
}
