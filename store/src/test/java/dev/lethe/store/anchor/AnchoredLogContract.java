package dev.lethe.store.anchor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.merkle.Tile;
import dev.lethe.core.merkle.TileSource;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.merkle.TreeBuilder;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.drill.Faults;
import dev.lethe.store.objects.ObjectStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the anchored log must do on every object store. */
abstract class AnchoredLogContract {
  static final String ORIGIN = "example.com/log";

  final List<Signer> signers = List.of(LocalSigner.generate(ORIGIN));
  final List<VerifierKey> keys = List.of(signers.get(0).verifierKey());
  ObjectStore store;

  abstract ObjectStore openEmpty();

  /** One process: it starts from the newest anchor, and then knows only what it did itself. */
  final class Writer {
    final AnchoredLog log;
    final TreeBuilder tree;
    final List<Tile> unstored = new ArrayList<>();
    Optional<Anchor> last;

    Writer(ObjectStore through) {
      log = new AnchoredLog(through, ORIGIN, keys);
      last = log.latest();
      tree = last.map(log::read).map(TreeBuilder::resume).orElseGet(TreeBuilder::empty);
    }

    Writer append(String word, int count) {
      for (int i = 0; i < count; i++) {
        tree.append((word + tree.size()).getBytes(UTF_8), unstored::add);
      }
      unstored.addAll(tree.partialTiles());
      return this;
    }

    Writer store() {
      log.store(unstored);
      unstored.clear();
      return this;
    }

    Anchor anchor() {
      last =
          Optional.of(log.anchor(last, new Checkpoint(ORIGIN, tree.size(), tree.root()), signers));
      return last.get();
    }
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
  void eachAnchor_isFoundByAFreshReaderAndServedAsAPlainLog() {
    assertThat(fresh().repair()).isEmpty();
    for (int i = 0; i < 6; i++) {
      Anchor anchor = grow(i * 64);
      assertThat(anchor.sequence()).isEqualTo(i);
      assertThat(fresh().latest()).contains(anchor);
      assertPlainLogIs(anchor);
    }
  }

  @Test
  void tilesNeverSigned_giveWayToOtherBytes() {
    grow(10);
    new Writer(store).append("lost", 600).store();

    Writer restored = new Writer(store).append("kept", 300).store().append("kept", 300);
    Anchor halfway = new Writer(store).append("kept", 300).anchor();
    assertPlainLogIs(halfway);
    restored.last = Optional.of(halfway);
    Anchor anchor = restored.store().anchor();

    assertPlainLogIs(anchor);
    assertThat(fresh().read(anchor).entry(609)).asString().isEqualTo("kept609");
  }

  @Test
  void staleWriter_canNeitherChangeASignedTileNorSign() {
    grow(10);
    Writer stale = new Writer(store).append("stale", 300);
    Anchor anchor = grow(300);

    assertThatThrownBy(stale::store)
        .hasMessageContaining("differs from the entries already signed");
    assertThatThrownBy(stale::anchor).isInstanceOf(IntegrityException.class);
    assertPlainLogIs(anchor);
  }

  @Test
  void writerPausedAfterItsCheck_changesNoSignedTile() {
    grow(10);
    Writer winner = new Writer(store).append("new", 300).store();
    Writer paused = new Writer(before("putAll", winner::anchor)).append("old", 300).store();

    assertThatThrownBy(paused::anchor).hasMessageContaining("another signer");
    assertPlainLogIs(winner.last.orElseThrow());
  }

  @Test
  void twoSignersFromOneAnchor_oneLosesAndPublishesNothing() {
    grow(10);
    Writer winner = new Writer(store).append("b", 6).store();
    Writer loser = new Writer(before("claim", winner::anchor)).append("a", 5).store();

    assertThatThrownBy(loser::anchor).hasMessageContaining("another signer");
    assertThat(store.versions("history/001")).hasSize(1);
    assertPlainLogIs(winner.last.orElseThrow());
  }

  @Test
  void writerPausedBeforePublishing_doesNotLeaveAnOldCheckpoint() {
    new Writer(before("replace", () -> grow(5))).append("a", 5).store().anchor();

    assertThat(fresh().latest().orElseThrow().sequence()).isEqualTo(1);
    assertPlainLogIs(fresh().latest().orElseThrow());
  }

  @Test
  void longerTreeWithAnotherPast_isNotSigned() {
    Writer forked = new Writer(store).append("other", 20);
    Anchor anchor = grow(10);
    forked.last = Optional.of(anchor);

    assertThatThrownBy(forked.store()::anchor).hasMessageContaining("does not extend");
    assertThat(fresh().latest()).contains(anchor);
  }

  @Test
  void shorterTreeOrOneWithoutItsTiles_isNotSigned() {
    Anchor first = grow(10);
    Anchor second = grow(10);

    assertThatThrownBy(() -> fresh().anchor(Optional.of(second), first.checkpoint(), signers))
        .hasMessageContaining("fewer than");
    assertThatThrownBy(new Writer(store).append("a", 1)::anchor).hasMessageContaining("missing");
    assertThat(fresh().latest()).contains(second);
  }

  @ParameterizedTest
  @ValueSource(strings = {"retry", "repair", "go on"})
  void crashAfterTheClaim_isMadeGood(String how) {
    grow(10);
    new Writer(store).append("lost", 300).store();
    Writer crashed =
        new Writer(
                before(
                    "put",
                    () -> {
                      throw new LetheException("crash");
                    }))
            .append("kept", 300)
            .store();
    assertThatThrownBy(crashed::anchor).hasMessage("crash");
    assertThat(fresh().latest().orElseThrow().checkpoint().size()).isEqualTo(310);

    assertPlainLogIs(
        switch (how) {
          case "retry" -> crashed.anchor();
          case "repair" -> fresh().repair().orElseThrow();
          default -> grow(1);
        });
  }

  @Test
  void newerVersionsOfEverything_foolNoReader() {
    Anchor old = grow(10);
    Anchor anchor = grow(300);
    byte[] oldItem = store.get("history/000").orElseThrow();
    store.list("tile/").forEach(name -> store.put(name, new byte[32]));
    store.put("history/001", oldItem);

    for (String published : List.of("junk", old.note())) {
      store.replace("checkpoint", published);
      assertThat(fresh().latest()).contains(anchor);
    }
    fresh().read(anchor).verifyAll(done -> {});
    assertThat(grow(1).sequence()).isEqualTo(2);
  }

  @Test
  void oldAnchorCopiedToTheNextNumber_isAnErrorAndNotARollback() {
    grow(10);
    grow(10);
    store.put("history/002", store.get("history/000").orElseThrow());
    assertThatThrownBy(fresh()::latest).hasMessageContaining("signed for another place");
  }

  @Test
  void logOfAnotherKey_isAnErrorAndNotEmpty() {
    grow(10);
    List<VerifierKey> others = List.of(LocalSigner.generate(ORIGIN).verifierKey());
    assertThatThrownBy(new AnchoredLog(store, ORIGIN, others)::latest)
        .hasMessageContaining("not signed by a trusted key");
  }

  @Test
  void signerThatIsNotTrusted_anchorsNothing() {
    Anchor anchor = grow(10);
    List<Signer> stranger = List.of(LocalSigner.generate(ORIGIN));
    assertThatThrownBy(() -> fresh().anchor(Optional.of(anchor), anchor.checkpoint(), stranger))
        .hasMessageContaining("not signed by a trusted key");
    assertThat(fresh().latest()).contains(anchor);
  }

  @Test
  void successorKey_continuesTheLog() {
    Anchor anchor = grow(10);
    Signer successor = LocalSigner.generate(ORIGIN);
    Anchor next =
        new AnchoredLog(store, ORIGIN, List.of(keys.get(0), successor.verifierKey()))
            .anchor(Optional.of(anchor), anchor.checkpoint(), List.of(successor));

    assertThat(new AnchoredLog(store, ORIGIN, List.of(successor.verifierKey())).repair())
        .contains(next);
  }

  AnchoredLog fresh() {
    return new AnchoredLog(store, ORIGIN, keys);
  }

  Anchor grow(int entries) {
    return new Writer(store).append("entry", entries).store().anchor();
  }

  /** Reads as any other tool would: current versions only. */
  void assertPlainLogIs(Anchor anchor) {
    assertThat(store.current("checkpoint", 10_000)).contains(anchor.note().getBytes(UTF_8));
    TileSource plain = path -> store.current(path, Tile.MAX_BYTES).stream().toList();
    new TiledLog(plain, Checkpoint.verify(anchor.note(), keys)).verifyAll(done -> {});
  }

  /** Returns the store with something happening just before the first call of one method. */
  private ObjectStore before(String method, Runnable event) {
    AtomicBoolean happened = new AtomicBoolean();
    return Faults.around(
        ObjectStore.class,
        store,
        (called, arguments, call) -> {
          if (called.equals(method) && !happened.getAndSet(true)) {
            event.run();
          }
          return call.proceed();
        });
  }
}
