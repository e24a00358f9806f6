package dev.lethe.store.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.store.drill.OtherStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every adapter must do. Tests share a store, and keep apart by the ids they use. */
public abstract class AdapterContract {
  private static final AtomicInteger NEXT = new AtomicInteger();

  /** Makes this test's ids its own. */
  protected final String mark = "p" + NEXT.incrementAndGet() + "q";

  protected abstract OtherStore server();

  /** Returns the type and its settings, which must let records be found by their own ids too. */
  protected abstract Map<String, String> layout(boolean withTenants);

  /** Returns settings that point at a table, label or database that does not exist. */
  protected abstract Map<String, String> nowhere();

  /** Stores a record, with both values exactly as given, and returns its id. Null is nobody. */
  protected abstract String put(String tenant, String person);

  protected abstract boolean has(String record);

  protected static Adapter open(OtherStore server, Map<String, String> settings) {
    Map<String, String> options = new HashMap<>();
    Stream.of(server.connection(), settings)
        .forEach(
            part -> part.forEach((name, value) -> options.put(Stores.PREFIX + "s." + name, value)));
    return new Stores(options).open("s");
  }

  protected Adapter adapter(Map<String, String> changes) {
    Map<String, String> settings = new HashMap<>(layout(true));
    settings.putAll(changes);
    return open(server(), settings);
  }

  protected Adapter adapter() {
    return adapter(Map.of());
  }

  protected static Target person(String tenant, String... ids) {
    return new Target(tenant, Set.of(ids), Set.of());
  }

  /** Checks all three calls against one another, and against what the store then holds. */
  protected void assertErases(
      Adapter adapter, Target target, List<String> gone, List<String> kept) {
    Counts preview = adapter.preview(target);
    assertThat(preview.total()).isGreaterThanOrEqualTo(gone.size());
    assertThat(adapter.confirm(target)).isEqualTo(preview);
    assertThat(gone).as("after a preview").allMatch(this::has);

    assertThat(adapter.erase(target)).isEqualTo(preview);

    assertThat(gone).noneMatch(this::has);
    assertThat(kept).allMatch(this::has);
    assertThat(adapter.confirm(target)).isEqualTo(Counts.NONE);
    assertThat(adapter.erase(target)).isEqualTo(Counts.NONE);
  }

  @Test
  void anAddressInAnyCaseOrUnicodeForm_isErasedWithItsAliases() {
    String uuid = UUID.randomUUID().toString();
    assertErases(
        adapter(),
        person("", "jos\u00e9@" + mark + ".org", "kim@" + mark + ".org", uuid, "slack:" + mark),
        putAll(
            "jos\u00e9@" + mark + ".org",
            "JOSE\u0301@" + mark + ".ORG",
            "Jos\u00c9@" + mark + ".org",
            "KIM@" + mark + ".org",
            "\u00a0 \u212aim@" + mark + ".org\n",
            uuid.toUpperCase(Locale.ROOT),
            " slack:" + mark),
        putAll("jose@" + mark + ".org", "kim@" + mark + ".org.uk", "akim@" + mark + ".org", " "));
  }

  @Test
  void anIdThatIsNoAddress_keepsItsCase() {
    assertErases(
        adapter(),
        person("", "U1" + mark, "\u674e\u96f7"),
        putAll("U1" + mark, "\u674e\u96f7"),
        putAll("u1" + mark, "U1" + mark + "0", "\u674e"));
  }

  @Test
  void wildcardsAndQuotes_areOnlyCharacters() {
    String[] ids = {"%", "_", ".*", "*", "\\", "o'hara\" OR 1=1 --", "`}) $mine {subject} ?"};
    List<String> kept = putAll("x", mark, "o'hara");
    assertErases(adapter(), person("", ids), putAll(ids), kept);
    assertThat(adapter().erase(new Target("", Set.of("a\0b"), Set.of(ids)))).isEqualTo(Counts.NONE);
  }

  @Test
  void theSameIdInAnotherTenant_isAnotherPerson() {
    String none = put("", mark);
    String acme = put("acm\u00e9", mark);
    String acmeDecomposed = put("acme\u0301", mark);
    String upper = put("Acm\u00e9", mark);
    assertErases(
        adapter(), person("acm\u00e9", mark), List.of(acme, acmeDecomposed), List.of(none, upper));
    assertErases(adapter(), person("", mark), List.of(none), List.of(upper));
  }

  @Test
  void recordedIds_areErasedUnlessTheyAreAnotherTenants() {
    String nameless = put("", null);
    String named = put("", mark);
    String foreign = put("acme", mark);
    Set<String> records = Set.of(nameless, named, foreign, UUID.randomUUID().toString(), "junk");
    assertErases(
        adapter(),
        new Target("", Set.of(mark), records),
        List.of(nameless, named),
        List.of(foreign, put("", null)));
  }

  @Test
  void withoutATenantMapping_aPersonInATenantIsRefused() {
    String record = put("", mark);
    assertThatThrownBy(() -> open(server(), layout(false)).erase(person("acme", mark)))
        .hasMessageContaining("lethe.stores.s.tenant");
    assertThat(has(record)).isTrue();
  }

  @Test
  void aMissingTable_isAnErrorAndNotZero() {
    put("", mark);
    adapter().health();
    assertFails(adapter(nowhere()));
  }

  @Test
  void aWrongPassword_isAnErrorThatDoesNotQuoteIt(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("password"), mark);
    Adapter adapter = adapter(Map.of("password-file", file.toString()));
    // One try, since a server may lock the user out.
    assertThatThrownBy(adapter::health)
        .isInstanceOf(AdapterException.class)
        .hasMessageNotContaining(mark);
    put("", mark);
  }

  /** Call this once for each server, since a restart is slow. */
  protected void assertOutlastsAnOutage() {
    Adapter adapter = adapter();
    List<String> records = putAll(mark);
    server().stop();
    try {
      assertFails(adapter);
    } finally {
      server().restart();
    }
    assertErases(adapter, person("", mark), records, List.of());
  }

  protected void assertFails(Adapter adapter) {
    Target target = person("", mark);
    List<Runnable> calls =
        List.of(
            adapter::health,
            () -> adapter.preview(target),
            () -> adapter.erase(target),
            () -> adapter.confirm(target));
    for (Runnable call : calls) {
      assertThatThrownBy(call::run)
          .isInstanceOf(AdapterException.class)
          .hasMessageStartingWith("store s: ")
          .hasMessageNotContaining("its adapter threw")
          .hasMessageNotContaining(mark)
          .hasNoCause();
    }
  }

  private List<String> putAll(String... people) {
    return Stream.of(people).map(person -> put("", person)).toList();
  }
}
