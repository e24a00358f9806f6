package dev.lethe.store.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.store.drill.OtherStore;
import dev.lethe.store.drill.PgVector;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("outside")
class SqlAdapterTest {
  private static PgVector postgres;

  @BeforeAll
  static void start(@TempDir Path folder) {
    postgres = PgVector.start(folder);
    postgres.execute(
        """
        CREATE TABLE "Memories" (
          id uuid PRIMARY KEY DEFAULT gen_random_uuid(), tenant text, person text,
          payload jsonb, embedding vector(3) DEFAULT '[1,2,3]');
        CREATE INDEX ON "Memories" USING hnsw (embedding vector_cosine_ops)
        """);
  }

  @AfterAll
  static void stop() {
    postgres.close();
  }

  /** Returns the first value of a query, or null. */
  private static String query(String sql, String... values) {
    try (Connection connection = postgres.connect();
        PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      ResultSet rows = statement.executeQuery();
      return rows.next() ? rows.getString(1) : null;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Adapter table(String name, String... settings) {
    Map<String, String> all =
        new HashMap<>(Map.of("type", "sql", "table", name, "subject-column", "person"));
    for (int i = 0; i < settings.length; i += 2) {
      all.put(settings[i], settings[i + 1]);
    }
    return AdapterContract.open(postgres, all);
  }

  private static String people(String table) {
    return query(
        "SELECT string_agg(person::text, ',' ORDER BY person::text COLLATE \"C\") FROM " + table);
  }

  private static Target named(String... ids) {
    return AdapterContract.person("", ids);
  }

  abstract static class Memories extends AdapterContract {
    @Override
    protected OtherStore server() {
      return postgres;
    }

    @Override
    protected Map<String, String> layout(boolean withTenants) {
      Map<String, String> settings =
          new HashMap<>(Map.of("type", "sql", "table", "public.\"Memories\"", "id-column", "id"));
      settings.putAll(columns());
      settings.keySet().removeIf(name -> !withTenants && name.startsWith("tenant"));
      return settings;
    }

    abstract Map<String, String> columns();

    @Override
    protected Map<String, String> nowhere() {
      return Map.of("table", "memories");
    }

    @Override
    protected boolean has(String record) {
      return query("SELECT 1 FROM \"Memories\" WHERE id = ?::uuid", record) != null;
    }
  }

  @Nested
  class ByColumn extends Memories {
    @Override
    Map<String, String> columns() {
      return Map.of("subject-column", "person", "tenant-column", "tenant");
    }

    @Override
    protected String put(String tenant, String person) {
      return query(
          "INSERT INTO \"Memories\" (tenant, person) VALUES (nullif(?, ''), ?) RETURNING id",
          tenant,
          person);
    }

    @Test
    void whileTheServerIsDown_everyCallFails() {
      assertOutlastsAnOutage();
    }
  }

  @Nested
  class ByJsonPath extends Memories {
    @Override
    Map<String, String> columns() {
      return Map.of(
          "subject-column", "payload",
          "subject-path", "about.user.id",
          "tenant-column", "payload",
          "tenant-path", "org");
    }

    @Override
    protected String put(String tenant, String person) {
      return query(
          """
          INSERT INTO "Memories" (payload) VALUES (jsonb_build_object('org', ?::text,
            'about', jsonb_build_object('user', jsonb_build_object('id', ?::text)))) RETURNING id
          """,
          tenant,
          person);
    }
  }

  @Test
  void anIntegerColumn_matchesOnlyTheNumbersOwnSpelling() {
    postgres.execute("CREATE TABLE numbers AS SELECT generate_series(41, 43) AS person");
    assertThat(table("numbers").erase(named("42", "041", "+43", "x")).byPlace())
        .isEqualTo(Map.of("numbers", 1L));
    assertThat(people("numbers")).isEqualTo("41,43");
  }

  @Test
  void paddedAndCaselessText_isComparedByLethesRule() {
    postgres.execute(
        """
        CREATE EXTENSION citext;
        CREATE TABLE caseless AS SELECT unnest('{ann,Ann}'::citext[]) AS person;
        CREATE TABLE padded AS SELECT unnest('{ann,Ann}'::char(8)[])::char(8) AS person
        """);
    for (String name : List.of("caseless", "padded")) {
      assertThat(table(name).erase(named("ann")).total()).isOne();
      assertThat(people(name)).isEqualTo("Ann");
    }
  }

  @Test
  void aCollationThatMergesTwoPeople_changesNothing() {
    postgres.execute(
        """
        CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
        CREATE TABLE merged (person text COLLATE loose);
        INSERT INTO merged VALUES ('ann'), ('Ann')
        """);
    assertThatThrownBy(() -> table("merged", "canonical", "true").erase(named("ann")))
        .hasMessageContaining("deleting 1 rows would have removed 2");
    assertThat(people("merged")).isEqualTo("Ann,ann");
  }

  @Test
  void thousandsOfRecordedIds_areErasedInOneCall() {
    postgres.execute("CREATE TABLE many AS SELECT generate_series(0, 2500) AS id, 'x' AS person");
    Set<String> ids =
        IntStream.rangeClosed(1, 2500).mapToObj(String::valueOf).collect(Collectors.toSet());
    Target target = new Target("", Set.of("ann"), ids);

    assertThatThrownBy(() -> table("many").erase(target)).hasMessageContaining("set id-column");
    assertThat(table("many", "id-column", "id").erase(target).total()).isEqualTo(2500);
    assertThat(people("many")).isEqualTo("x");
  }

  @Test
  void aForeignKey_isReportedWithoutTheValueThatTheServerQuotes() {
    postgres.execute(
        """
        CREATE TABLE parent (person text PRIMARY KEY);
        CREATE TABLE child (person text REFERENCES parent);
        INSERT INTO parent VALUES ('ann'), ('zebedee');
        INSERT INTO child VALUES ('zebedee')
        """);
    assertThatThrownBy(() -> table("parent").erase(named("ann", "zebedee")))
        .hasMessageContaining("another table refers")
        .hasMessageNotContaining("zebedee");
    assertThat(people("parent")).isEqualTo("ann,zebedee");
  }

  @Test
  void rowsThatCannotBeSeenOrCompared_areAnErrorAndNotZero() {
    postgres.execute(
        """
        CREATE TABLE hidden AS SELECT 'ann' AS person, '{ann}'::text[] AS people;
        ALTER TABLE hidden ENABLE ROW LEVEL SECURITY;
        CREATE USER eraser PASSWORD '%s';
        GRANT SELECT, DELETE ON hidden TO eraser
        """
            .formatted(postgres.postgres().password()));
    assertThatThrownBy(() -> table("hidden", "user", "eraser").confirm(named("ann")))
        .hasMessageContaining("row-level security");
    assertThatThrownBy(table("hidden", "subject-column", "people")::health)
        .hasMessageContaining("people has the type _text");
  }

  @Test
  void aLockedTable_endsTheCallAtItsTimeLimit() throws SQLException {
    postgres.execute("CREATE TABLE locked (person text)");
    try (Connection holder = postgres.connect();
        Statement lock = holder.createStatement()) {
      holder.setAutoCommit(false);
      lock.execute("LOCK TABLE locked");
      assertThatThrownBy(() -> table("locked", "timeout", "200 ms").erase(named("ann")))
          .hasMessageContaining("not done within");
    }
  }
}
