package dev.lethe.console.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenFileTest {
  private static final Token AGENT = new Token("agent", Set.of(TokenRole.READ), " acme ");

  @TempDir Path folder;

  @Test
  void aToken_isStoredAsAHashAndFoundByOtherReadersUntilRevoked() throws IOException {
    Path file = folder.resolve("hashes");
    TokenFile server = new TokenFile(file);
    String secret = new TokenFile(file).create(AGENT);
    String other = new TokenFile(file).create(new Token("all", Set.of(TokenRole.AUDIT), null));

    assertThat(file).content().doesNotContain(secret.substring(6));
    assertThat(server.find(secret).orElseThrow().tenant()).isEqualTo("acme");
    assertThat(server.find(secret + "0")).isEmpty();
    assertThatThrownBy(() -> server.create(AGENT)).hasMessageContaining("revoke it first");

    assertThat(new TokenFile(file).revoke("agent")).isTrue();

    assertThat(server.find(secret)).isEmpty();
    assertThat(server.find(other).orElseThrow().tenant()).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {",\"tenant\":\"acme\"|''|did not write", "\"v\":1|\"v\":2|upgrade Lethe"})
  void aLineThatWasChanged_opensNothing(String before, String after, String message)
      throws IOException {
    Path file = folder.resolve("hashes");
    String secret = new TokenFile(file).create(AGENT);
    Files.writeString(file, Files.readString(file).replace(before, after));

    assertThatThrownBy(() -> new TokenFile(file).find(secret)).hasMessageContaining(message);
  }
}
