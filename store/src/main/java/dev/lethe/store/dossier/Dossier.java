package dev.lethe.store.dossier;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.finality.Sources;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.BarTable;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Memories;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Standing;
import dev.lethe.store.subject.Ties;
import dev.lethe.store.subject.Whereabouts;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SortedSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * All that Lethe knows about a person, apart from what their memories say. It asks no other store.
 *
 * @param holds the oldest hundred
 * @param restriction the oldest that stands
 * @param partial the log index of their latest erasure of a part, unless a whole one followed
 * @param stores none for an erased person: the erasure's status and certificate tell of those
 */
public record Dossier(
    Subject subject,
    Standing standing,
    List<Hold> holds,
    @Nullable Restriction restriction,
    @Nullable Long partial,
    Whereabouts whereabouts,
    List<Reach> stores) {
  private static final int MAX_HOLDS = 100;

  /** A restriction, and its place in the log. */
  public record Restriction(long index, Entry.Restricted entry) {}

  public static Dossier read(Store store, Subject subject) {
    Installation.checkCurrent(store);
    Ref ref = store.pepper().identify(subject).ref();
    return store.keyring().read((tx, paths) -> read(tx, paths, store, subject, ref));
  }

  static Dossier read(Tx tx, Paths paths, Store store, Subject subject, Ref ref)
      throws SQLException {
    Ledger ledger = new Ledger(tx);
    List<Ref> ids = Person.of(ledger.ties(), ref).ids();
    Standing standing = Standing.of(tx, ref);
    List<Hold> holds = new ArrayList<>();
    for (long index : standing.holds().stream().limit(MAX_HOLDS).toList()) {
      holds.add(Hold.of(index, (Entry.Held) LogTable.entry(tx, store.pepper(), index), ids));
    }
    ledger.ties().load(ids, Ties.Kind.RESTRICTION);
    SortedSet<Long> restrictions = new TreeSet<>();
    for (Ref id : ids) {
      restrictions.addAll(ledger.ties().of(id, Ties.Kind.RESTRICTION).values());
    }
    Restriction restriction = null;
    if (!restrictions.isEmpty()) {
      long index = restrictions.first();
      restriction =
          new Restriction(index, (Entry.Restricted) LogTable.entry(tx, store.pepper(), index));
    }
    Whereabouts known =
        Whereabouts.of(Note.read(tx, paths, ledger.owners(ids).stream().map(Note::keeper).toList()))
            .with(subject);
    List<Reach> stores =
        standing.erased()
            ? List.of()
            : Reach.all(store.backends().storeNames(), known, Sources.list(tx));
    long partial = BarTable.latest(tx, ids);
    boolean stands = partial > Objects.requireNonNullElse(standing.erasure(), -1L);
    return new Dossier(
        subject, standing, holds, restriction, stands ? partial : null, known, stores);
  }

  /** Writes the person's status, which holds no id of theirs, into an open object. */
  public void writeFields(JsonGenerator out) throws IOException {
    writeStanding(out, standing.memories(), standing.shared());
    standing.probes().writeFields(out);
    Json.writeObjects(out, "stores", stores, (item, place) -> place.writeFields(item));
  }

  /** Writes the person's other ids, if they have any. */
  public void writeAliasIds(JsonGenerator out) throws IOException {
    Json.writeList(
        out,
        "aliasIds",
        whereabouts.ids().stream().filter(id -> !id.equals(subject.id())).toList());
  }

  /**
   * Writes the places, and the copies that lineage has recorded there.
   *
   * @param from a memory's or a record's id, for only the copies downstream of it
   */
  public void writeFootprint(JsonGenerator out, @Nullable String from) throws IOException {
    out.writeStringField("state", state());
    writeAliasIds(out);
    Json.writeObjects(out, "stores", stores, (item, place) -> place.writeFields(item));
    Json.writeObjects(
        out,
        "copies",
        from == null ? Trace.all(whereabouts) : Trace.downstream(whereabouts, from),
        (item, copy) -> copy.writeFields(item));
  }

  void writeStanding(JsonGenerator out, long memories, long shared) throws IOException {
    out.writeStringField("state", state());
    out.writeNumberField("memories", memories);
    if (shared > 0) {
      out.writeNumberField("shared", shared);
    }
    if (standing.aliases() > 0) {
      out.writeNumberField("aliases", standing.aliases());
    }
    if (!holds.isEmpty()) {
      Json.writeObjects(out, "holds", holds, (item, hold) -> hold.writeFields(item));
    }
    writeRestriction(out);
    if (standing.deferral() != null) {
      out.writeNumberField("deferral", standing.deferral());
    }
  }

  /** A person with no memories is still known if lineage names a copy of their data. */
  private String state() {
    return standing.state(!whereabouts.locations().isEmpty());
  }

  void writeRestriction(JsonGenerator out) throws IOException {
    if (restriction != null) {
      out.writeObjectFieldStart("restriction");
      out.writeNumberField("entry", restriction.index());
      out.writeStringField("at", restriction.entry().at());
      out.writeStringField("basis", restriction.entry().basis());
      out.writeEndObject();
    }
  }

  /** Returns all of a person's memories, whatever is restricted or has expired. */
  static List<Memories.Version> held(Tx tx, Paths paths, Ref ref) throws SQLException {
    Ledger ledger = new Ledger(tx);
    Person person = Person.of(ledger.ties(), ref);
    List<SubjectKey> keys =
        List.copyOf(Keyring.fetch(tx, paths, ledger.owners(person.with(person.groups()))).values());
    try {
      return Memories.held(tx, keys);
    } finally {
      keys.forEach(SubjectKey::close);
    }
  }
}
