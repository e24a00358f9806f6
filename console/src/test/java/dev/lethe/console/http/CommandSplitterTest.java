package dev.lethe.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Rejection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CommandSplitterTest {
  private static List<String> split(String text) {
    byte[] body = text.getBytes(UTF_8);
    return CommandSplitter.split(body).stream()
        .map(slice -> new String(body, slice.offset(), slice.length(), UTF_8))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"[%s,%s]", "\uFEFF [ %s ,\r\n %s ]\r\n", "%s\r\n\r\n%s\n"})
  void anArrayOrLines_giveEachCommandsOwnBytes(String frame) {
    String first = "{\"text\":\"Zoë 🙂 \\\"]}\",\"metadata\":{\"a\":[1,{}]}}";
    String second = "{\"subject\":\"李\"}";

    assertThat(split(frame.formatted(first, second))).containsExactly(first, second);
  }

  @Test
  void itemsThatAreNotObjects_keepTheirPlaces() {
    assertThat(split("[1,\"x\",null,[],{}]")).containsExactly("1", "\"x\"", "null", "[]", "{}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "[{}", "{\"a\":secret}", "[] []"})
  void aBodyThatIsNotJson_isRefusedWithoutBeingQuoted(String body) {
    assertThatThrownBy(() -> split(body))
        .isInstanceOf(Rejection.class)
        .hasMessageNotContaining("secret");
  }
}
