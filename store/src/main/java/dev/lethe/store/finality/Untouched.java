package dev.lethe.store.finality;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.subject.Owner;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.subject.Whereabouts;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The places that lineage names for a person, none of which a partial erasure reaches. */
final class Untouched {
  private Untouched() {}

  /** Returns them for each open partial erasure below a log index that has any. */
  static Map<Long, List<Entry.Copy>> below(Store store, long covers) {
    Map<Long, List<Entry.Copy>> found = new HashMap<>();
    OpenErasure.forEachPage(
        store.db(),
        covers,
        page -> {
          List<OpenErasure> parts = page.stream().filter(e -> e.scope() != Scope.ALL).toList();
          if (!parts.isEmpty()) {
            found.putAll(read(store, parts));
          }
        });
    found.values().removeIf(List::isEmpty);
    return found;
  }

  private static Map<Long, List<Entry.Copy>> read(Store store, List<OpenErasure> parts) {
    if (store.db().get(Head::read).condition().equals(Head.DESTROYED)) {
      List<Entry.Copy> unknown =
          store.db().get(Note::anyExist) ? List.of(Confirmations.LOST) : List.of();
      return parts.stream().collect(Collectors.toMap(OpenErasure::entry, part -> unknown));
    }
    return store.keyring().read((tx, paths) -> read(tx, paths, parts));
  }

  private static Map<Long, List<Entry.Copy>> read(Tx tx, Paths paths, List<OpenErasure> parts)
      throws SQLException {
    Ledger ledger = new Ledger(tx);
    ledger.load(parts.stream().flatMap(part -> part.refs().stream()).toList());
    boolean anyNotes = Note.anyExist(tx);
    Map<Owner, List<Entry.Copy>> noted = new HashMap<>();
    Map<Long, List<Entry.Copy>> found = new HashMap<>();
    for (OpenErasure part : parts) {
      Set<Entry.Copy> places = new LinkedHashSet<>();
      for (Owner id : ledger.owners(part.refs())) {
        if (anyNotes && !noted.containsKey(id)) {
          noted.put(id, noted(tx, paths, id));
        }
        places.addAll(noted.getOrDefault(id, List.of()));
        long later = ledger.erasure(id.ref()).orElse(-1L);
        if (later > part.entry() && tookNotes(tx, later)) {
          places.add(Entry.Copy.notCovered("places that erasure " + later + " lists"));
        }
      }
      found.put(part.entry(), Confirmations.bounded(List.copyOf(places)));
    }
    return found;
  }

  private static List<Entry.Copy> noted(Tx tx, Paths paths, Owner id) throws SQLException {
    try {
      return Whereabouts.of(Note.read(tx, paths, List.of(Note.keeper(id)))).locations().stream()
          .map(location -> Entry.Copy.notCovered(location.store()))
          .distinct()
          .toList();
    } catch (IntegrityException damaged) {
      return List.of(Confirmations.LOST);
    }
  }

  /** An erasure of the whole person takes their notes along, and then waits for a confirmation. */
  private static boolean tookNotes(Tx tx, long erasure) throws SQLException {
    return OpenErasure.among(tx, List.of(erasure)).stream().noneMatch(e -> e.ready() == erasure);
  }
}
