package dev.lethe.store.dossier;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.command.Location;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.subject.Whereabouts;
import java.io.IOException;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A place outside Lethe, and what an erasure would do there.
 *
 * @param onErasure one of the states of {@link Entry.Copy}
 * @param recorded how many of its records lineage names
 */
public record Reach(String store, String onErasure, long recorded) {
  /** Lists the registered stores, then the places that lineage names, then the imports' sources. */
  static List<Reach> all(Set<String> adapters, Whereabouts known, List<Entry.Source> sources) {
    Map<Entry.Copy, Set<String>> records = new LinkedHashMap<>();
    adapters.forEach(
        name -> records.put(new Entry.Copy(name, Entry.Copy.DELETED, null), new HashSet<>()));
    for (Location location : known.locations()) {
      records
          .computeIfAbsent(Whereabouts.fate(location, adapters), unused -> new HashSet<>())
          .addAll(location.records());
    }
    for (Entry.Source source : sources) {
      records.putIfAbsent(Entry.Copy.notCovered(source.name()), Set.of());
    }
    return records.entrySet().stream()
        .map(
            place ->
                new Reach(place.getKey().store(), place.getKey().state(), place.getValue().size()))
        .toList();
  }

  /** Returns the same places, each once, as a partial erasure leaves them. */
  static List<Reach> notCovered(List<Reach> places) {
    Map<String, Long> recorded = new LinkedHashMap<>();
    places.forEach(place -> recorded.merge(place.store, place.recorded, Long::sum));
    return recorded.entrySet().stream()
        .map(place -> new Reach(place.getKey(), Entry.Copy.NOT_COVERED, place.getValue()))
        .toList();
  }

  void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("store", store);
    out.writeStringField("onErasure", onErasure);
    out.writeNumberField("recorded", recorded);
  }
}
