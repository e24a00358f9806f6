package dev.lethe.store.subject;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FootprintTest {
  private static final String TOMBSTONES_READ =
      "SELECT seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables WHERE relname = 'subjects'";

  @AutoClose final Site site = new Site();

  @Test
  void keysPutBackAfterAnErasure_areFoundWithoutReadingOtherPeoplesTombstones() {
    Steps job = site.start();
    site.write("bob", "own");
    site.write("carol", "hers");
    site.send(Command.write("bob", Memory.ofText("flatmates")).sharedWith("carol"));
    job.commit();
    site.update("CREATE TABLE lethe.stolen AS SELECT * FROM lethe.keyring");
    site.erase("bob");
    job.commit().anchor();
    long index = site.status("bob").index();
    Entry.Erased erasure = site.entries(Entry.Erased.class).get(0);
    long before = site.store().db().get(tx -> Footprint.keysLeft(tx, index, erasure));

    site.update("INSERT INTO lethe.keyring SELECT * FROM lethe.stolen ON CONFLICT DO NOTHING");
    site.update(
        """
        INSERT INTO lethe.subjects
        SELECT decode(md5(i::TEXT) || md5(i::TEXT), 'hex'), 1, i % 2 = 0, 0, 0, 1000 + i
        FROM generate_series(1, 2000) AS s (i)""");

    assertThat(before).isZero();
    site.store()
        .db()
        .run(
            tx -> {
              boolean counts = tx.dialect() == Dialect.POSTGRESQL;
              long start = counts ? tx.number(TOMBSTONES_READ) : 0;
              assertThat(Footprint.keysLeft(tx, index, erasure))
                  .as("his and the group's")
                  .isEqualTo(2);
              if (counts) {
                assertThat(tx.number(TOMBSTONES_READ) - start).isBetween(1L, 10L);
              }
            });
  }
}
