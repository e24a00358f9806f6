package dev.lethe.store.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.LetheException;
import dev.lethe.core.merkle.Tile;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every object store must do. */
abstract class ObjectStoreContract {
  ObjectStore store;

  abstract ObjectStore openEmpty();

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  @BeforeEach
  void open() {
    store = openEmpty();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void unusedName_hasNothing() {
    store.put("a/bc", bytes("a longer name"));

    assertThat(store.get("a/b")).isEmpty();
    assertThat(store.current("a/b", 100)).isEmpty();
    assertThat(store.versions("a/b")).isEmpty();
    assertThat(store.list("b/")).isEmpty();
  }

  @Test
  void nameWrittenThrice_keepsEveryVersionAndGetGivesTheFirst() {
    List<String> ids =
        List.of(
            store.put("a/b", bytes("one")),
            store.put("a/b", bytes("two")),
            store.put("a/b", bytes("three")));

    assertThat(store.versions("a/b")).isEqualTo(ids);
    assertThat(store.get("a/b")).contains(bytes("one"));
    assertThat(store.get("a/b", ids.get(1), 100)).isEqualTo(bytes("two"));
    assertThat(store.current("a/b", 100)).contains(bytes("three"));
    assertThat(store.current("a/b", 2)).contains(bytes("th"));
    assertThat(store.list("")).containsExactly("a/b");
  }

  @Test
  void createOnAUsedName_succeedsOnlyForItsFirstBytesAndWritesNothing() {
    assertThat(store.create("a", bytes("one"))).isTrue();
    store.put("a", bytes("two"));

    assertThat(store.claim("a", bytes("one"))).contains(store.versions("a").get(0));
    assertThat(store.create("a", bytes("two"))).isFalse();
    assertThat(store.create("a", bytes("on"))).isFalse();
    assertThat(store.versions("a")).hasSize(2);
  }

  @Test
  void racingCreates_haveOneWinner() throws Exception {
    // Few of each: SeaweedFS makes every loser wait seconds for its lock on the name.
    int racers = 3;
    ExecutorService pool = Executors.newFixedThreadPool(racers);
    try {
      for (int round = 0; round < 3; round++) {
        String name = "race/" + round;
        List<Future<Boolean>> won =
            pool.invokeAll(
                IntStream.range(0, racers)
                    .<Callable<Boolean>>mapToObj(i -> () -> store.create(name, bytes("" + i)))
                    .toList());
        for (int i = 0; i < racers; i++) {
          assertThat(won.get(i).get())
              .isEqualTo(new String(store.get(name).orElseThrow(), UTF_8).equals("" + i));
        }
        assertThat(store.versions(name)).hasSize(1);
      }
    } finally {
      pool.shutdown();
    }
  }

  @Test
  void batchOverUsedNames_createLeavesThemAndPutCoversThem() {
    List<Tile> tiles =
        IntStream.range(100, 150).mapToObj(i -> new Tile("t/" + i, bytes("tile " + i))).toList();
    store.put("t/100", bytes("other"));
    store.put("t/101", bytes("tile 101"));

    assertThat(store.createAll(tiles)).containsExactly(tiles.get(0));
    assertThat(store.current("t/100", 100)).contains(bytes("other"));
    store.putAll(tiles);

    assertThat(tiles).allSatisfy(t -> assertThat(store.current(t.path(), 100)).contains(t.bytes()));
    assertThat(store.versions("t/101")).hasSize(1);
  }

  @Test
  void list_givesSortedNamesByPrefixAndFromAPoint() {
    List<String> names = List.of("k/a.p/1", "k/a/1", "k/a/2", "k/b/1", "k/bb", "l/a");
    names.forEach(name -> store.put(name, new byte[0]));

    assertThat(store.list("")).isEqualTo(names);
    assertThat(store.list("k/b")).containsExactly("k/b/1", "k/bb");
    assertThat(store.list("k/", "k/a/1")).containsExactly("k/a/2", "k/b/1", "k/bb");
    assertThat(store.list("k/", "k/b/")).containsExactly("k/b/1", "k/bb");
    assertThat(store.list("k/", "k/a0/0/")).containsExactly("k/b/1", "k/bb");
  }

  @Test
  void replacedText_isWhatAPlainReadFinds() {
    store.replace("checkpoint", "one");
    store.replace("checkpoint", "two");
    assertThat(store.current("checkpoint", 100)).contains(bytes("two"));
  }

  @Test
  void requests_areCountedByKind() {
    Requests before = store.requests();
    store.put("a", bytes("one"));
    store.current("a", 100);
    store.current("a", 100);
    store.list("");

    assertThat(store.requests())
        .isEqualTo(new Requests(before.gets() + 2, before.puts() + 1, before.lists() + 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "/a", "../a", "a/../b", "a//b", "a/", ".tmp/a", "a b"})
  void badName_isRefused(String name) {
    assertThatThrownBy(() -> store.put(name, new byte[1]))
        .isInstanceOf(LetheException.class)
        .hasMessageContaining("not a valid object name");
  }
}
