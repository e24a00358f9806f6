package dev.lethe.store.settle;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Reason;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.input.Origin;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.subject.Deferral;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Ties;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.SortedSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Carries out erasures of every scope, or defers them while a hold protects what they cover. */
final class Erasing {
  /** Keeps the entry of a forget within the size limit of an entry. */
  private static final int MAX_NAMED = 400;

  private static final Reason TOO_WIDE =
      new Reason(
          "too-many-memories", "over 400 groups have a memory with this id; erase by purpose");
  private static final Duration HELD_EXPIRY_RETRY = Duration.ofMinutes(1);

  private final Docket docket;
  private final Ledger ledger;
  private final boolean otherStores;

  Erasing(Docket docket, boolean otherStores) {
    this.docket = docket;
    this.ledger = docket.ledger;
    this.otherStores = otherStores;
  }

  /**
   * Erases a person under all their ids.
   *
   * @param cause the subject whose command it was
   */
  void whole(Request.Erase erase, Decision.@Nullable Count tally, Ref cause) throws SQLException {
    if (docket.isRepeat(erase, erase.digest(), true)) {
      return;
    }
    if (otherStores && !ledger.lifecycle(erase.ref()).erased()) {
      docket.note(erase.ref(), new Note(erase.subject(), null, erase.origin().sentAtMs()));
    }
    attempt(Intent.of(erase, Scope.ALL, List.of(), List.of()), erase.origin(), tally, cause);
  }

  void purposes(Request.Erase erase, List<String> purposes) throws SQLException {
    if (!docket.isRepeat(erase, erase.digest(), true)) {
      List<UUID> tags = purposes.stream().map(docket.pepper::purposeTag).distinct().toList();
      attempt(Intent.of(erase, Scope.PURPOSES, tags, List.of()), erase.origin(), null, erase.ref());
    }
  }

  void forget(Request.Erase erase, String memoryId) throws SQLException {
    List<Entry.Named> ids = new ArrayList<>();
    if (!ledger.lifecycle(erase.ref()).erased()) {
      Person person = docket.person(erase.ref());
      // Under each of the person's own ids, so that a write that is late finds its bar.
      for (Owner owner : ledger.owners(person.ids())) {
        ids.add(new Entry.Named(owner.ref(), docket.leaves.obtain(owner).digest(memoryId)));
      }
      for (SubjectKey key : docket.leaves.find(ledger.owners(person.groups()))) {
        if (docket.inventory.has(key.owner(), key.digest(memoryId))) {
          ids.add(new Entry.Named(key.owner().ref(), key.digest(memoryId)));
        }
      }
    }
    if (ids.size() > MAX_NAMED) {
      docket.refuse(erase, TOO_WIDE);
    } else {
      attempt(Intent.of(erase, Scope.MEMORY, List.of(), ids), erase.origin(), null, erase.ref());
    }
  }

  /** Runs the deferred erasures of these subjects that nothing holds any more. */
  void resume(Collection<Ref> subjects, Request cause) throws SQLException {
    for (Deferral deferral : ledger.deferrals().of(subjects)) {
      Person person = docket.person(deferral.entry().subject());
      Intent intent = Intent.of(deferral).within(person.with(person.groups()));
      if (holds(intent).isEmpty()) {
        docket.log(new Entry.Resumed(intent.subject(), deferral.index()), null);
        attempt(intent, cause.origin(), null, cause.ref());
      }
    }
  }

  void expire(Request.Expire expire) throws SQLException {
    Ref holder = expire.ref();
    if (!docket.take(new Expiries.Due(holder, expire.dueMs()))) {
      return;
    }
    List<Ref> group = holder.isPerson() ? List.of() : List.of(holder);
    for (SubjectKey key : docket.leaves.find(List.of(ledger.owner(holder)))) {
      Person person = docket.person(holder);
      if (person.holds(group).isEmpty() && !person.isRestricted(group)) {
        long memories = docket.pruning.expire(key, expire.dueMs());
        docket.log(new Entry.Expired(holder, memories, docket.now), null);
        unshareEmptied(group);
      } else {
        docket.schedule(holder, System.currentTimeMillis() + HELD_EXPIRY_RETRY.toMillis());
      }
    }
  }

  /**
   * {@code origin} is the record that sets it off: its own, or the one that lifted the last hold.
   */
  private void attempt(Intent intent, Origin origin, Decision.@Nullable Count tally, Ref cause)
      throws SQLException {
    String sentAt = Entries.time(origin.sentAtMs());
    Ref subject = intent.subject();
    Person person = docket.person(subject);
    SortedSet<Long> holds = holds(intent);
    Entry entry;
    if (ledger.lifecycle(subject).erased()) {
      entry = intent.alreadyErased(ledger.erasure(subject).orElseThrow(), sentAt);
    } else if (!holds.isEmpty()) {
      entry = intent.deferred(docket.now, holds, person.aliases());
    } else if (intent.scope() == Scope.ALL) {
      List<Ref> notes = notes(person);
      long generation = ledger.lifecycle(subject).nextGeneration(docket.fence);
      entry =
          intent.erased(
              sentAt, docket.now, count(person, tally), person.aliases(), notes, generation);
    } else {
      for (Owner owner : ledger.owners(person.ids())) {
        // An operator with no key would otherwise store a barred write that nothing catches.
        docket.leaves.obtain(owner);
      }
      long memories = docket.pruning.erase(ledger, person, intent.purposes(), intent.ids());
      entry = intent.erasedPart(sentAt, docket.now, memories, person.aliases());
    }
    if (!(entry instanceof Entry.Deferred)) {
      docket.notice(person.ids(), cause);
    }
    docket.log(entry, intent.ticket());
    if (entry instanceof Entry.ErasedPart) {
      unshareEmptied(groups(intent, person));
    }
  }

  private void unshareEmptied(Collection<Ref> groups) throws SQLException {
    for (Ref group : groups) {
      if (!ledger.ties().of(group, Ties.Kind.MEMBER).isEmpty()
          && docket.inventory.isEmpty(ledger.owner(group))) {
        docket.log(new Entry.Unshared(group), null);
      }
    }
  }

  /** Each linked id was noted. One whose note a restore lost must not pass for covered. */
  private List<Ref> notes(Person person) throws SQLException {
    return person.aliases().isEmpty()
        ? docket.notesOn(person.ids()).stream().map(key -> key.owner().ref()).toList()
        : ledger.owners(person.ids()).stream().map(id -> Note.keeper(id).ref()).toList();
  }

  private SortedSet<Long> holds(Intent intent) throws SQLException {
    Person person = docket.person(intent.subject());
    return person.holds(groups(intent, person));
  }

  /** Returns the groups whose memories an erasure may destroy. */
  private static Collection<Ref> groups(Intent intent, Person person) throws SQLException {
    return intent.scope() == Scope.MEMORY
        ? intent.ids().stream().map(Entry.Named::holder).filter(ref -> !ref.isPerson()).toList()
        : person.groups();
  }

  /** Says whether an operator's tally counts all that is under a subject's present key. */
  static boolean isExact(Ledger ledger, Ref subject, Decision.@Nullable Count tally)
      throws SQLException {
    return tally != null
        && tally.generation() == ledger.lifecycle(subject).generation()
        && ledger.ties().of(subject, Ties.Kind.UNTALLIED).isEmpty();
  }

  private long count(Person person, Decision.@Nullable Count tally) throws SQLException {
    Ref subject = person.ids().get(0);
    long memories = 0;
    for (Owner owner : ledger.owners(person.with(person.groups()))) {
      memories +=
          owner.ref().equals(subject) && isExact(ledger, subject, tally)
              ? requireNonNull(tally).memories()
              : docket.inventory.count(owner);
    }
    return memories;
  }
}
