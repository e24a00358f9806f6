package dev.lethe.store.model;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Store;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.Memories;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Collectors;

/**
 * Follows a log, and objects to each entry that the rules do not give.
 *
 * <p>The log chooses the order of the commands. The model decides everything else for itself.
 */
public final class Model {
  /** What an objection is about. */
  public enum Flaw {
    REVIVED,
    LOST,
    MISCOUNTED
  }

  /** An erasure of any scope, with the command that asked for it and the writes that it took. */
  public record Erasure(Entry.Erasure entry, Subject subject, Input input, List<Input> writes) {}

  /** By log index. */
  public final SortedMap<Long, Erasure> erasures = new TreeMap<>();

  private final People people = new People();
  private final Rules rules = new Rules(people);
  private final Pepper pepper;
  private final BiConsumer<Flaw, String> objections;

  public Model(Pepper pepper, BiConsumer<Flaw, String> objections) {
    this.pepper = pepper;
    this.objections = objections;
  }

  /** Returns the record that an entry answers, if it answers one. */
  public static Optional<Place> placeOf(Entry entry) {
    if (entry instanceof Entry.Stored e) {
      return Optional.of(e.from());
    } else if (entry instanceof Entry.Refused e) {
      return Optional.of(e.from());
    } else if (entry instanceof Entry.Rejected e) {
      return Optional.of(e.from());
    }
    return entry instanceof Entry.Answer e ? Optional.of(e.from()) : Optional.empty();
  }

  /**
   * Takes the entries of one commit, the closing one aside.
   *
   * @param records gives the command of a record's first entry, unless the model is to skip it
   */
  public void commit(
      SortedMap<Long, Entry> entries, BiFunction<Long, Entry, Optional<Input>> records) {
    entries.forEach(
        (index, entry) -> {
          if (entry instanceof Entry.Expired expiry) {
            expire(index, expiry);
          } else if (entry instanceof Entry.Unshared emptied) {
            unshare(index, emptied.group());
          } else if (placeOf(entry).isPresent()) {
            if (rules.owed.isEmpty()) {
              records.apply(index, entry).ifPresent(input -> decide(index, entry, input));
            }
            Optional.ofNullable(rules.owed.poll()).ifPresent(owed -> compare(index, entry, owed));
          }
        });
    rules.owed.forEach(
        owed -> objections.accept(Flaw.REVIVED, "the log lacks " + owed.type().getSimpleName()));
    rules.owed.clear();
  }

  /** Takes a restore's word that a write did not come back. */
  public void lose(long write) {
    people.holdings.values().forEach(holding -> holding.lose(write));
  }

  /** Returns what a backup taken now has of each write, by log index. */
  Map<Long, Holding.Fate> fates() {
    return people.holdings.values().stream()
        .flatMap(holding -> holding.versions.stream())
        .collect(Collectors.toMap(version -> version.index, version -> version.fate));
  }

  void rewind(Map<Long, Holding.Fate> backup, boolean severs) {
    people.holdings.values().forEach(holding -> holding.rewind(backup, severs));
  }

  public void restored(long index) {
    rules.restored(index);
  }

  /** Reads the memories of everyone who was named, and objects where they are not the model's. */
  public void checkReads(Store store) {
    for (Subject subject : List.copyOf(people.ids.keySet())) {
      try {
        checkRead(
            subject,
            Memories.recallUnchecked(store, subject)
                .map(versions -> versions.stream().map(Memories.Version::memory).toList()));
      } catch (IntegrityException e) {
        objections.accept(Flaw.LOST, subject.id() + ": " + e.getMessage());
      }
    }
  }

  /**
   * Objects to an expired memory that is still there, with no look scheduled that would take it.
   */
  public void checkExpiries(Store store) {
    Set<Ref> scheduled =
        store.db().get(tx -> Expiries.until(tx, Long.MAX_VALUE, Integer.MAX_VALUE)).stream()
            .map(Expiries.Due::ref)
            .collect(Collectors.toSet());
    for (Holding holding : people.holdings.values()) {
      if (!scheduled.contains(ref(holding))
          && holding.versions.stream()
              .anyMatch(v -> v.fate == Holding.Fate.KEPT && v.input.isLapsed())) {
        objections.accept(Flaw.REVIVED, "an expired memory will never be destroyed");
      }
    }
  }

  public int people() {
    return people.ids.size();
  }

  public boolean isErased(Subject subject) {
    return people.id(subject).erasure.closed();
  }

  public long erased() {
    return people.ids.keySet().stream().filter(this::isErased).count();
  }

  /** Returns the texts that nothing has destroyed, once all that has expired and is not held is. */
  public Set<String> undestroyed() {
    return people.holdings.values().stream()
        .flatMap(
            holding ->
                holding.versions.stream()
                    .filter(
                        v ->
                            v.fate == Holding.Fate.LOST
                                || !v.input.isLapsed()
                                || people.isHeld(holding)))
        .map(version -> version.input.memory().text())
        .collect(Collectors.toSet());
  }

  /** Returns the lineage commands that no erasure has ended. */
  public List<Input> lineage() {
    return people.ids.values().stream().flatMap(id -> id.lineage.stream()).toList();
  }

  private void decide(long index, Entry entry, Input input) {
    if (input.command() instanceof Command.Write) {
      rules.write(index, input, entry instanceof Entry.Stored);
    } else {
      rules.command(index, input);
    }
  }

  private void compare(long index, Entry entry, Rules.Owed owed) {
    if (!owed.type().isInstance(entry)) {
      objections.accept(
          entry instanceof Entry.Refused || owed.type() == Entry.Deferred.class
              ? Flaw.LOST
              : Flaw.REVIVED,
          "entry %d is %s, and should be %s"
              .formatted(index, entry.getClass().getSimpleName(), owed.type().getSimpleName()));
    } else if (entry instanceof Entry.Erasure erasure) {
      erasures.put(index, new Erasure(erasure, owed.subject(), owed.input(), owed.toll().writes));
      count(
          index,
          erasure.memories(),
          owed.input().redone() ? 0 : owed.toll().least,
          owed.toll().most);
    }
  }

  private void expire(long index, Entry.Expired expiry) {
    Holding.Toll toll = new Holding.Toll();
    for (Holding holding : people.holdings.values()) {
      if (ref(holding).equals(expiry.subject())) {
        if (people.isHeld(holding) || people.isRestricted(holding)) {
          objections.accept(Flaw.LOST, "expiry " + index + " ran under a hold or a restriction");
        }
        holding.expire(toll);
      }
    }
    count(index, expiry.memories(), toll.least, toll.most);
  }

  /** Takes the log's word for the writes that a restore left in doubt. */
  private void unshare(long index, Ref group) {
    for (Holding holding : people.holdings.values()) {
      if (ref(holding).equals(group)) {
        holding.unshared = true;
        if (holding.versions.stream().anyMatch(version -> version.fate == Holding.Fate.KEPT)) {
          objections.accept(Flaw.LOST, "entry " + index + " parts people who share a memory");
        }
      }
    }
  }

  private void count(long index, long logged, long least, long most) {
    if (logged < least || logged > most) {
      objections.accept(
          Flaw.MISCOUNTED,
          "entry %d counts %d memories, not %d to %d".formatted(index, logged, least, most));
    }
  }

  private void checkRead(Subject subject, Optional<List<Memory>> read) {
    if (isErased(subject) || people.isRestricted(people.holding(List.of(subject)))) {
      read.ifPresent(any -> objections.accept(Flaw.REVIVED, subject.id() + " can be read"));
      return;
    }
    List<Memory> found = read.orElse(List.of());
    List<Memory> expected =
        people.holdingsOf(subject).stream()
            .filter(holding -> !people.isRestricted(holding))
            .flatMap(holding -> holding.latest(found).stream())
            .sorted(Comparator.comparingLong(Input::timeMs))
            .map(Input::memory)
            .toList();
    if (!read.equals(Optional.of(expected))) {
      objections.accept(
          read.isPresent() && found.containsAll(expected) ? Flaw.REVIVED : Flaw.LOST,
          "%s reads %s, and should read %s"
              .formatted(subject.id(), read.map(Model::texts), texts(expected)));
    }
  }

  private Ref ref(Holding holding) {
    List<Ref> refs = holding.people.stream().map(id -> pepper.identify(id).ref()).toList();
    return refs.size() == 1 ? refs.get(0) : Ref.group(refs);
  }

  private static List<String> texts(List<Memory> memories) {
    return memories.stream().map(Memory::text).toList();
  }
}
