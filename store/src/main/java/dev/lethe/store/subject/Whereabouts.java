package dev.lethe.store.subject;

import dev.lethe.core.command.Location;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.adapter.Target;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a person is known outside Lethe, and under which ids: the sum of the notes on them. */
public record Whereabouts(List<Note> notes) {
  /** Puts the notes under several keys together, oldest first. */
  public static Whereabouts of(Map<Owner, List<Note>> byKeeper) {
    return new Whereabouts(
        byKeeper.values().stream()
            .flatMap(List::stream)
            .sorted(Comparator.comparingLong(Note::atMs))
            .toList());
  }

  /** Adds an id that no note may have yet. */
  public Whereabouts with(Subject subject) {
    return new Whereabouts(
        Stream.concat(notes.stream(), Stream.of(new Note(subject, null, 0))).toList());
  }

  public Set<String> ids() {
    return notes.stream()
        .map(note -> note.subject().id())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  /** Returns the refs of the ids. */
  public Set<Ref> refs(Pepper pepper) {
    return notes.stream()
        .map(Note::subject)
        .distinct()
        .map(subject -> pepper.identify(subject).ref())
        .collect(Collectors.toSet());
  }

  public List<Location> locations() {
    return notes.stream().map(Note::location).filter(Objects::nonNull).toList();
  }

  /** Returns what one store's adapter looks for. */
  public Target target(String store) {
    return new Target(
        notes.isEmpty() ? "" : notes.get(0).subject().tenant(),
        ids(),
        locations().stream()
            .filter(location -> location.store().equals(store))
            .flatMap(location -> location.records().stream())
            .collect(Collectors.toSet()));
  }

  /** Returns what an erasure does to the locations without any adapter's help. */
  public List<Entry.Copy> unaided(Set<String> adapters) {
    return locations().stream()
        .map(location -> fate(location, adapters))
        .filter(copy -> !copy.state().equals(Entry.Copy.DELETED))
        .distinct()
        .toList();
  }

  /** Returns what an erasure does to one location. */
  public static Entry.Copy fate(Location location, Set<String> adapters) {
    String unsealed =
        adapters.contains(location.store()) ? Entry.Copy.DELETED : Entry.Copy.NOT_COVERED;
    return new Entry.Copy(
        location.store(), location.contained() ? Entry.Copy.SHREDDED : unsealed, null);
  }
}
