package dev.lethe.jobs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.LetheException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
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
    "lethe.database.properties.sslMode, verify-full, lethe.database.properties.sslMode",
    "lethe.kafka.bootstrap.servers-file, servers.txt, either lethe.kafka.bootstrap.servers or",
    "lethe.aws.signer-role, signer, not a role's ARN",
    "lethe.log.anchor-interval, soon, lethe.log.anchor-interval",
    "lethe.aws.lock-retention, 2555, lethe.aws.lock-retention needs a unit",
    "lethe.api.guard.protected-paths, '/srv/a, /srv/b', a list in brackets",
    "lethe.log.location, s3://bucket/log, lethe.aws.lock-retention"
  })
  void aWrongOption_isNamedBeforeTheJobIsSubmitted(String key, String value, String named) {
    assertThatThrownBy(() -> with(key, value))
        .isInstanceOf(LetheException.class)
        .hasMessageContaining(named);
  }

  @ParameterizedTest
  @CsvSource({
    "lethe.database.url, jdbc:postgresql://127.0.0.1/db?user=a&password=hunter2",
    "lethe.database.url, jdbc:postgresql://127.0.0.1/db?sslpassword=hunter2",
    "lethe.database.url, postgresql://a:hunter2@127.0.0.1/db",
    "lethe.stores.crm.url, jdbc:postgresql://127.0.0.1/db?password=hunter2",
    "lethe.kafka.ssl.keystore.key, hunter2",
    "lethe.kafka.sasl.jaas.config, Module required password=a hunter2;"
  })
  void aSecretThatWouldBeShown_isRefusedWithoutQuotingIt(String key, String value) {
    assertThatThrownBy(() -> with(key, value).kafka())
        .hasMessageContaining(key)
        .hasMessageNotContaining("hunter2")
        .hasNoCause();
  }

  @Test
  void aSettingFromAFile_isReadAfreshAndStaysOutOfTheJobGraph(@TempDir Path dir)
      throws IOException {
    Path file = Files.writeString(dir.resolve("secret"), "\uFEFFhunter2\r\n");
    ConfiguredBackends backends = with("lethe.kafka.ssl.key.password-file", file.toString());

    assertThat(backends.kafka()).containsEntry("ssl.key.password", "hunter2");
    assertThat(new String(InstantiationUtil.serializeObject(backends), UTF_8))
        .contains(file.toString())
        .doesNotContain("hunter2");

    Files.writeString(file, "renewed");
    assertThat(backends.kafka()).containsEntry("ssl.key.password", "renewed");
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
  void otherStores_reachATaskWithTheirSettings() throws Exception {
    Map<String, String> options = new HashMap<>(LEAST);
    options.put("lethe.stores.graph.type", "cognee");
    options.put("lethe.stores.graph.url", "http://127.0.0.1");
    options.put("lethe.stores.graph.node-set", "{tenant}/{subject}");
    ConfiguredBackends sent = InstantiationUtil.clone(new ConfiguredBackends(options));

    assertThat(sent.storeNames()).containsExactly("graph");
    assertThat(sent.adapter("graph").separatesTenants()).isTrue();
  }

  @Test
  void kafkaOptions_reachTheClientsWithoutTheirPrefix() {
    assertThat(with("lethe.kafka.security.protocol", "SSL").kafka())
        .containsEntry("security.protocol", "SSL")
        .containsEntry("bootstrap.servers", "127.0.0.1:9092");
  }
}
