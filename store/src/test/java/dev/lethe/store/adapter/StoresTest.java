package dev.lethe.store.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoresTest {
  private static final Target ALICE = Target.of(Subject.of("alice@example.com"));
  private static final Target ALICE_AT_ACME = Target.of(Subject.of("acme", "alice@example.com"));

  private static Stores with(String key, String value) {
    Map<String, String> options = new HashMap<>(Map.of("lethe.stores.eu.crm.type", "misbehaving"));
    options.put(Stores.PREFIX + key, value);
    return new Stores(options);
  }

  private static Adapter crm(String setting, String value) {
    return with("eu.crm." + setting, value).open("eu.crm");
  }

  @Test
  void names_mayHoldDotsAndComeInOrder() {
    assertThat(with("eu.type", "Misbehaving").names()).containsExactly("eu", "eu.crm");
  }

  @ParameterizedTest
  @CsvSource({
    "eu.crm.password, hunter2, unknown option lethe.stores.eu.crm.password;",
    "eu.crm.type, hunter2, lethe.stores.eu.crm.type must be one of",
    "eu.crm.timeout, 0 s, lethe.stores.eu.crm.timeout must be a time",
    "eu.cmr.timeout, 1 s, set lethe.stores.eu.cmr.type",
    "CRM.type, misbehaving, lethe.stores.CRM.type must be",
    "type, misbehaving, lethe.stores.type must be"
  })
  void aWrongOption_isNamedWithoutItsValue(String key, String value, String message) {
    assertThatThrownBy(() -> with(key, value))
        .isInstanceOf(LetheException.class)
        .hasMessageStartingWith(message)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource({
    "sql, url, jdbc:unheard-of:hunter2",
    "sql, table, t; DROP TABLE t",
    "sql, subject-column, 1 OR 1",
    "sql, subject-path, a'||'b",
    "sql, canonical, yes",
    "sql, tenant, acme",
    "neo4j, url, bolt://127.0.0.1:7687",
    "neo4j, url, http://neo4j:hunter2@127.0.0.1",
    "neo4j, label, A`) DELETE n",
    "cognee, node-set, users",
    "cognee, node-set, {tenant}{subject}",
    "cognee, label, Note",
    "tensorzero, subject-tag, a' OR '1",
    "tensorzero, database, a&readonly=0"
  })
  void aBuiltInTypesWrongSetting_isNamedWithoutConnecting(String type, String name, String value) {
    Map<String, String> good =
        switch (type) {
          case "sql" ->
              Map.of(
                  "url",
                  "jdbc:postgresql://127.0.0.1/unused",
                  "table",
                  "t",
                  "subject-column",
                  "s",
                  "tenant-column",
                  "org");
          case "neo4j" -> Map.of("subject-property", "about");
          case "cognee" -> Map.of("node-set", "user:{subject}");
          default -> Map.of("subject-tag", "user_id");
        };
    Map<String, String> options = new HashMap<>();
    options.put("lethe.stores.s.type", type);
    options.put("lethe.stores.s.url", "http://127.0.0.1");
    good.forEach((key, setting) -> options.put("lethe.stores.s." + key, setting));
    assertThat(new Stores(options).names()).containsExactly("s");

    options.put("lethe.stores.s." + name, value);
    assertThatThrownBy(() -> new Stores(options))
        .hasMessageContaining("lethe.stores.s." + name)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aPasswordFile_isReadAtEachUse(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("password");
    Adapter adapter = crm("password-file", file.toString());
    assertThatThrownBy(() -> adapter.preview(ALICE)).hasMessageContaining("crm.password-file");

    Files.writeString(file, "\uFEFF-secret\r\n");
    assertThat(adapter.preview(ALICE).byPlace()).containsOnlyKeys("notes-secret");
  }

  @Test
  void anAdaptersOwnException_isReducedToItsClass() {
    assertThatThrownBy(() -> crm("timeout", "1 min").erase(ALICE))
        .isInstanceOf(AdapterException.class)
        .hasMessage("store eu.crm: its adapter threw java.lang.IllegalStateException")
        .hasNoCause();
  }

  @Test
  void aCallThatHangs_endsAtTheTimeLimit() {
    assertThatThrownBy(crm("timeout", "50 ms")::health)
        .hasMessage("store eu.crm: not done within lethe.stores.eu.crm.timeout, 50 ms");
  }

  @Test
  void withNoWordOnTenants_aPersonInATenantIsAnErrorAndNotZero() {
    assertThatThrownBy(() -> crm("timeout", "1 min").confirm(ALICE_AT_ACME))
        .hasMessageContaining("set lethe.stores.eu.crm.tenant");
  }

  @Test
  void aStoreOfOneTenant_isNotAskedAboutOthers() {
    assertThat(crm("tenant", "acme").preview(ALICE_AT_ACME).total()).isOne();
    assertThat(crm("tenant", "acme").erase(ALICE)).isEqualTo(Counts.NONE);
    assertThat(crm("tenant", "").erase(ALICE_AT_ACME)).isEqualTo(Counts.NONE);
  }
}
