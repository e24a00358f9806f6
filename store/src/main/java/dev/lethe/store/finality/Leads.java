package dev.lethe.store.finality;

import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.subject.Errand;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.subject.Whereabouts;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What an errand's notes say about where to look.
 *
 * @param complete whether they still name every id that the erasure covers, and all their keys are
 *     there. A restore can lose a key, and then finding nothing proves nothing
 */
record Leads(Whereabouts known, boolean complete) {
  static final String DAMAGED = "the person's notes fail their check";

  static Leads read(Tx tx, Paths paths, Pepper pepper, Errand errand) throws SQLException {
    Map<Owner, List<Note>> notes = Note.read(tx, paths, errand.keepers());
    Whereabouts known = Whereabouts.of(notes);
    Set<Ref> named = known.refs(pepper);
    return new Leads(
        known,
        notes.size() == errand.notes().size()
            && OpenErasure.among(tx, List.of(errand.erasure())).stream()
                .allMatch(erasure -> named.containsAll(erasure.refs())));
  }
}
