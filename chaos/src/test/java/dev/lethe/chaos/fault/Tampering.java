package dev.lethe.chaos.fault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.chaos.check.Repair;
import dev.lethe.chaos.workload.Script;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.input.Place;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.db.Database;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.restore.Restore;
import dev.lethe.store.subject.Memories;
import dev.lethe.store.subject.OpenErasure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/** Someone with the database's password. Recovery is timed from the start of the repair. */
final class Tampering {
  private static final long NO_BACKUP = Long.MAX_VALUE;
  private static final String CHANGE_BUNDLE =
      """
      UPDATE lethe.bundles SET entries = set_byte(entries, 20, get_byte(entries, 20) # 1)
      WHERE id = (SELECT bundle FROM lethe.log WHERE first_index = %s)""";

  private Tampering() {}

  static Duration changeUnsignedEntry(Scene scene) throws Exception {
    return onNextCommit(scene, CHANGE_BUNDLE.formatted("low"));
  }

  static Duration reorderUnsignedEntries(Scene scene) throws Exception {
    return onNextCommit(
        scene,
        """
        UPDATE lethe.log l SET bundle = other.bundle, size = other.size, tag = other.tag
        FROM lethe.log other
        WHERE l.first_index IN (low, high) AND other.first_index = low + high - l.first_index""");
  }

  static Duration changeSignedEntry(Scene scene) throws Exception {
    sendHouseholdAway(scene);
    long bundle = bundleBefore(scene, 1 + scene.random.nextLong(anchored(scene)));
    scene.store.db().runExclusive(tx -> tx.update(CHANGE_BUNDLE.formatted(bundle)));
    scene.awaitHalt(scene.job, "tampered with at entry " + bundle);
    return restore(scene, NO_BACKUP);
  }

  /** The size in the head row is set back to match, and the cut takes signed entries. */
  static Duration truncateLog(Scene scene) throws Exception {
    sendHouseholdAway(scene);
    long cut = bundleBefore(scene, anchored(scene) / 2);
    scene.store.db().runExclusive(tx -> LogTable.truncate(tx, cut));
    scene.awaitHalt(scene.job, "lethe restore");
    return restore(scene, NO_BACKUP);
  }

  /** Both reads must fail. The job never reads ciphertext, so it goes on. */
  static Duration swapCiphertext(Scene scene) throws Exception {
    List<Subject> keepers = List.of(Script.keeper(0), Script.keeper(1));
    List<Long> leaves = new ArrayList<>();
    for (Subject keeper : keepers) {
      scene.whileRunning(
          "a memory to swap",
          () ->
              Memories.recallUnchecked(scene.store, keeper).orElseThrow().stream()
                  .anyMatch(v -> v.memory().id() == null));
      byte[] ref = scene.store.pepper().identify(keeper).ref().bytes();
      leaves.add(
          scene
              .store
              .db()
              .get(tx -> tx.number("SELECT id FROM lethe.keyring WHERE owner = ?", (Object) ref)));
    }
    String swap =
        "UPDATE lethe.memories SET leaf = ?::INT8 + ? - leaf WHERE leaf IN (?, ?) AND (fence, batch) < (?, ?)";
    long fence = scene.head().fence();
    long batch = scene.store.db().get(Attempts::published).get(fence);
    Object[] arguments = {leaves.get(0), leaves.get(1), leaves.get(0), leaves.get(1), fence, batch};
    scene.store.db().runExclusive(tx -> tx.update(swap, arguments));
    for (Subject keeper : keepers) {
      assertThatThrownBy(() -> Memories.recall(scene.store, keeper), "a read of swapped ciphertext")
          .isInstanceOf(IntegrityException.class);
    }
    return scene.recovery(() -> scene.store.db().runExclusive(tx -> tx.update(swap, arguments)));
  }

  /** A backup from a few seconds ago takes the database's place, under the running job. */
  static Duration rollBackDatabase(Scene scene) throws Exception {
    Database db = scene.store.db();
    String list = "SELECT tablename FROM pg_tables WHERE schemaname = 'lethe'";
    List<String> tables = db.get(tx -> tx.list(list, row -> row.getString(1)));
    long backedUp =
        db.get(
            tx -> {
              tx.update("DROP SCHEMA IF EXISTS backup CASCADE; CREATE SCHEMA backup");
              for (String table : tables) {
                tx.update("CREATE TABLE backup.%1$s AS TABLE lethe.%1$s".formatted(table));
              }
              return Head.read(tx).logSize();
            });
    UUID erasure = scene.catchUp();
    if (scene.random.nextBoolean()) {
      scene.awaitStage(erasure, Stage.FINAL);
    }
    scene.rig.database().disconnect();
    db.run(
        tx -> {
          for (String table : tables) {
            tx.update(
                "TRUNCATE lethe.%1$s; INSERT INTO lethe.%1$s TABLE backup.%1$s".formatted(table));
          }
        });
    scene.rig.followDatabase();
    scene.awaitHalt(scene.job, "lethe restore");
    assertThatThrownBy(() -> Memories.recall(scene.store, Script.keeper(0)), "a read of the backup")
        .isInstanceOf(HaltException.class);
    return restore(scene, backedUp);
  }

  /**
   * Has a trigger tamper inside the job's next commit of several bundles, before the signer can
   * read them. The statement may use {@code low} and {@code high}, the first and last of them.
   */
  private static Duration onNextCommit(Scene scene, String statement) throws Exception {
    String trap =
        """
        CREATE SCHEMA trap;
        CREATE TABLE trap.sprung (first_index INT8);
        CREATE FUNCTION trap.spring() RETURNS trigger LANGUAGE plpgsql AS $$
          DECLARE low INT8; high INT8;
          BEGIN
            SELECT min(first_index), max(first_index) INTO low, high FROM added;
            IF low < high AND NOT EXISTS (SELECT FROM trap.sprung) THEN
              INSERT INTO trap.sprung VALUES (low);
              %s;
            END IF;
            RETURN NULL;
          END $$;
        CREATE TRIGGER trap AFTER INSERT ON lethe.log REFERENCING NEW TABLE AS added
          EXECUTE FUNCTION trap.spring()"""
            .formatted(statement);
    Database db = scene.store.db();
    sendHouseholdAway(scene);
    db.runExclusive(tx -> tx.update(trap));
    scene.awaitHalt(scene.job, "tampered with");
    long tampered = db.get(tx -> tx.number("SELECT first_index FROM trap.sprung"));
    db.runExclusive(tx -> tx.update("DROP SCHEMA trap CASCADE"));
    for (String note : scene.rig.checkpoints()) {
      assertThat(Checkpoint.verify(note, scene.store.backends().verifierKeys()).size())
          .as("the size of a signed tree, after tampering at entry %d", tampered)
          .isLessThanOrEqualTo(tampered);
    }
    return restore(scene, NO_BACKUP);
  }

  /**
   * Tampering takes the unanchored entries, and leaves what their erasures destroyed. Read again,
   * commands about tied people can fall into another order, which the model cannot follow.
   */
  private static void sendHouseholdAway(Scene scene) throws Exception {
    scene.workload.setHousehold(Script.Household.AWAY);
    scene.catchUp();
  }

  private static Duration restore(Scene scene, long backedUp) throws Exception {
    long reported = scene.store.db().get(Progress.REPORTED::read);
    long anchored = anchored(scene);
    Set<Place> unsigned =
        scene
            .store
            .db()
            .get(tx -> OpenErasure.between(tx, anchored, Long.MAX_VALUE, Integer.MAX_VALUE))
            .stream()
            .map(OpenErasure::place)
            .collect(Collectors.toSet());
    return scene.recovery(
        () -> {
          try (Store store = new Store(scene.rig.backends())) {
            assertThat(Restore.run(store, (done, total) -> {}))
                .as("a restore's report")
                .isPresent();
          }
          scene.repairs.add(new Repair(backedUp, reported, unsigned, scene.head().logSize()));
          scene.submit(Optional.empty());
        });
  }

  private static long anchored(Scene scene) {
    return scene.store.db().get(Progress.ANCHORED::read);
  }

  private static long bundleBefore(Scene scene, long index) {
    String sql = "SELECT max(first_index) FROM lethe.log WHERE first_index < ?";
    return scene.store.db().get(tx -> tx.number(sql, index));
  }
}
