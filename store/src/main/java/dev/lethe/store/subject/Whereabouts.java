package dev.lethe.store.subject;

import dev.lethe.core.command.Location;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.adapter.Target;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Where a person is known outside Lethe, and under which ids: the sum of the notes on them. */
public record Whereabouts(List<Note> notes) {
  public Set<String> ids() {
    return notes.stream()
        .map(note -> note.subject().id())
        .collect(Collectors.toCollection(TreeSet::new));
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
        .filter(location -> location.contained() || !adapters.contains(location.store()))
        .map(
            l ->
                new Entry.Copy(
                    l.store(), l.contained() ? Entry.Copy.SHREDDED : Entry.Copy.NOT_COVERED, null))
        .distinct()
        .toList();
  }
}
