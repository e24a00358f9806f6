package dev.lethe.console.proxy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** These only compare text. No name is resolved. */
class RestrictedHostsTest {
  private final RestrictedHosts hosts =
      new RestrictedHosts(List.of(" Models.Example.:443", "127.0.0.1", "[::1]"));

  @ParameterizedTest
  @CsvSource({
    "models.example, models.example",
    "MODELS.example.:8080, models.example",
    "eu.models.example, models.example",
    "127.1:80, 127.0.0.1",
    "[::ffff:7f00:1]:80, 127.0.0.1",
    "[0::1], 0:0:0:0:0:0:0:1",
    "othermodels.example,",
    "models.example.test,"
  })
  void aHost_isCoveredHoweverItIsSpelled(String host, String rule) {
    assertThat(hosts.ruleFor(host)).isEqualTo(Optional.ofNullable(rule));
    assertThat(new RestrictedHosts(List.of("*")).ruleFor(host)).contains("*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "https://models.example", "models.example/v1", "*.example", ".example"})
  void aRuleThatWouldMatchNothing_isRefused(String rule) {
    assertThatThrownBy(() -> new RestrictedHosts(List.of(rule)))
        .hasMessageContaining("cannot restrict");
  }
}
