package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ExpiresTest {
  private static Long expiresMs(String value) {
    String json = "{\"type\":\"write\",\"subject\":\"a\",\"text\":\"t\",\"expires\":" + value + "}";
    Command command = CommandParser.parse(json.getBytes(UTF_8));
    return ((Command.Write) CommandParser.parse(CommandWriter.toJson(command)))
        .memory()
        .expiresMs();
  }

  @Test
  void anExpiryInEpochSeconds_isRejectedAndAnyOtherIsTaken() {
    assertThatThrownBy(() -> expiresMs("1900000000")).hasMessageContaining("epoch seconds");
    assertThat(expiresMs("1900000000000")).isEqualTo(1_900_000_000_000L);
    assertThat(expiresMs("1000")).isEqualTo(1000);
    assertThat(expiresMs("\"1970-01-22T23:46:40Z\"")).isEqualTo(1_900_000_000L);
  }
}
