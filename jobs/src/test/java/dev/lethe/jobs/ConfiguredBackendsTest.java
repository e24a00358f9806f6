package dev.lethe.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.LetheException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfiguredBackendsTest {
  /** Enough to build the job. Nothing here is ever opened. */
  static final Map<String, String> LEAST =
      Map.of(
          "lethe.controller", "Example Ltd",
          "lethe.database.url", "jdbc:postgresql://127.0.0.1/unused",
          "lethe.kafka.bootstrap.servers", "127.0.0.1:9092",
          "lethe.log.origin", "example.com/log",
          "lethe.log.location", "anchor",
          "lethe.log.signing-keys", "missing.signing",
          "lethe.keyring.export-location", "keyring",
          "lethe.vault.type", "folder",
          "lethe.vault.folder", "vault");

  static Set<String> requiredKeys() {
    return LEAST.keySet();
  }

  private static ConfiguredBackends with(String key, String value) {
    Map<String, String> options = new HashMap<>(LEAST);
    options.put(key, value);
    return new ConfiguredBackends(options);
  }

  @ParameterizedTest
  @MethodSource("requiredKeys")
  void aMissingOption_isNamedBeforeTheJobIsSubmitted(String key) {
    Map<String, String> options = new HashMap<>(LEAST);
    options.remove(key);

    assertThatThrownBy(() -> new ConfiguredBackends(options))
        .isInstanceOf(LetheException.class)
        .hasMessage("set " + key);
  }

  @ParameterizedTest
  @CsvSource({
    "lethe.databse.url, x, lethe.databse.url",
    "lethe.bases, because I said so, lethe.bases",
    "lethe.vault.type, drawer, lethe.vault.type",
    "lethe.vault.type, pkcs11, lethe.vault.pkcs11.library",
    "lethe.database.dialect, oracle, lethe.database.dialect",
    "lethe.input.partitions, many, lethe.input.partitions",
    "lethe.input.partitions, 0, lethe.input.partitions",
    "lethe.input.topic-prefix, a b, topic prefix",
    "lethe.log.anchor-interval, soon, lethe.log.anchor-interval",
    "lethe.log.location, s3://bucket/log, lethe.aws.lock-retention"
  })
  void aWrongOption_isNamedBeforeTheJobIsSubmitted(String key, String value, String named) {
    assertThatThrownBy(() -> with(key, value))
        .isInstanceOf(LetheException.class)
        .hasMessageContaining(named);
  }

  @Test
  void aMissingKeyFile_isNamed() {
    assertThatThrownBy(new ConfiguredBackends(LEAST)::signers)
        .isInstanceOf(LetheException.class)
        .hasMessageContaining("missing.signing");
  }

  @Test
  void bases_areLowerCasedAndAlwaysIncludeUnspecified() {
    assertThat(with("lethe.bases", "[Consent, house-rule]").policy().bases())
        .containsExactlyInAnyOrder("consent", "house-rule", "unspecified");
  }

  @Test
  void kafkaOptions_reachTheClientsWithoutTheirPrefix() {
    assertThat(with("lethe.kafka.security.protocol", "SSL").kafka())
        .containsEntry("security.protocol", "SSL")
        .containsEntry("bootstrap.servers", "127.0.0.1:9092");
  }
}
