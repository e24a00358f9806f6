package dev.lethe.store.audit;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.Person;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The keys that concern a subject: theirs, their aliases', their groups' and their notes'. */
final class Reach {
  private final Set<Ref> present = new HashSet<>();
  private final Set<Ref> awaited = new HashSet<>();
  private final Map<Ref, Long> generations = new HashMap<>();
  private final Set<Ref> ids = new HashSet<>();
  private final boolean hasAliases;

  /** Takes those that they have now, and those that their latest erasure covered. */
  Reach(Tx tx, Pepper pepper, Ref subject) throws SQLException {
    Ledger ledger = new Ledger(tx);
    Person person = Person.of(ledger.ties(), subject);
    ids.addAll(person.ids());
    present.addAll(person.with(person.groups()));
    ledger.owners(ids).forEach(id -> present.add(Note.keeper(id).ref()));
    Set<Ref> all = new HashSet<>(present);
    List<Ref> erasedAliases = List.of();
    Long index = ledger.erasure(subject).orElse(null);
    if (index != null && LogTable.entry(tx, pepper, index) instanceof Entry.Erased erasure) {
      erasedAliases = erasure.aliases();
      awaited.addAll(erasure.notes());
      all.addAll(awaited);
      all.addAll(erasedAliases);
      all.addAll(
          tx.list(
              "SELECT ref FROM lethe.subjects WHERE erasure = ?",
              row -> Ref.of(row.getBytes(1)),
              index));
    }
    ledger.owners(all).forEach(owner -> generations.put(owner.ref(), owner.generation()));
    for (Ref alias : erasedAliases) {
      if (ledger.lifecycle(alias).erased()) {
        ids.add(alias);
      }
    }
    hasAliases = ids.size() > 1 || !erasedAliases.isEmpty();
  }

  Set<Ref> refs() {
    return generations.keySet();
  }

  boolean hasAliases() {
    return hasAliases;
  }

  /** Says whether an id is the subject's, or an alias that has not had a life of its own since. */
  boolean isId(Ref ref) {
    return ids.contains(ref);
  }

  /** Says what it means that a key opens, unless it is none of the subject's concern. */
  Optional<String> judge(Store store, KeyHoard.Opened leaf) {
    Ref ref = leaf.owner().ref();
    if (leaf.owner().generation() < generations.getOrDefault(ref, 0L)) {
      return Optional.of("an erased key still opens");
    } else if (awaited.contains(ref)) {
      return Optional.of("the key of their notes opens, until the other stores confirm");
    } else if (!present.contains(ref)) {
      return Optional.empty();
    }
    return Optional.of(
        store.keyring().read((tx, paths) -> isPresent(tx, paths, leaf))
            ? "the subject's present key opens"
            : "a key from before a forget, a purpose's erasure or an expiry still opens");
  }

  /** Two keys are the same if one opens what the other has sealed. */
  private static boolean isPresent(Tx tx, Paths paths, KeyHoard.Opened leaf) throws SQLException {
    try (SubjectKey now = Keyring.fetch(tx, paths, List.of(leaf.owner())).get(leaf.owner())) {
      if (now == null) {
        return false;
      }
      try (SubjectKey found = new SubjectKey(leaf.owner(), now.leaf(), leaf.key().copy())) {
        return now.decrypt(found.encrypt(new UUID(0, 0), 0, 0, 0, 0, new byte[0])).length == 0;
      } catch (IntegrityException other) {
        return false;
      }
    }
  }
}
