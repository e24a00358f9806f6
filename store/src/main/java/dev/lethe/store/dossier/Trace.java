package dev.lethe.store.dossier;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.command.Location;
import dev.lethe.core.entry.Entries;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.Whereabouts;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * One copy that lineage has recorded.
 *
 * @param depth how many steps downstream it is; 0 if nothing is being followed
 */
record Trace(Location location, long atMs, int depth) {
  /** Returns every copy, oldest first. */
  static List<Trace> all(Whereabouts known) {
    List<Trace> copies = new ArrayList<>();
    for (Note note : known.notes()) {
      if (note.location() != null) {
        copies.add(new Trace(note.location(), note.atMs(), 0));
      }
    }
    return copies;
  }

  /** Returns what was made from a memory or a record, then what was made from that, and so on. */
  static List<Trace> downstream(Whereabouts known, String from) {
    Map<String, List<Trace>> unvisited = new HashMap<>();
    for (Trace copy : all(known)) {
      if (copy.location.source() != null) {
        unvisited.computeIfAbsent(copy.location.source(), unused -> new ArrayList<>()).add(copy);
      }
    }
    List<Trace> reached = new ArrayList<>();
    List<String> level = List.of(from);
    for (int depth = 1; !level.isEmpty(); depth++) {
      List<String> next = new ArrayList<>();
      for (String source : level) {
        for (Trace copy : Objects.requireNonNullElse(unvisited.remove(source), List.<Trace>of())) {
          reached.add(new Trace(copy.location, copy.atMs, depth));
          next.addAll(copy.location.records());
        }
      }
      level = next;
    }
    return reached;
  }

  void writeFields(JsonGenerator out) throws IOException {
    location.writeFields(out);
    out.writeStringField("at", Entries.time(atMs));
    if (depth > 0) {
      out.writeNumberField("depth", depth);
    }
  }
}
