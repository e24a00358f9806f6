package dev.lethe.store.subject;

import dev.lethe.core.entry.Answers;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Tombstone;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Gives log entries their effect on the tables, within one transaction.
 *
 * <p>The committer and a restore both go through here, so the tables hold nothing that the log
 * cannot give back, tickets aside.
 */
public final class Ledger {
  private final Tx tx;
  private final Ties ties;
  private final Requests requests;
  private final BarTable bars;
  private final Deferrals deferrals;
  private final ProbeTable probes;
  private final Set<Ref> asked = new HashSet<>();
  private final Set<Ref> stored = new HashSet<>();
  private final Map<Ref, Tombstone> tombstones = new HashMap<>();
  private final Map<Ref, Tombstone> changed = new HashMap<>();
  private final Map<Long, Entry.Noted> notes = new HashMap<>();
  private final List<OpenErasure> opened = new ArrayList<>();
  private final List<Errand> errands = new ArrayList<>();
  private final Map<Long, Entry.Confirmed> confirmed = new HashMap<>();
  private final Map<Long, Long> finals = new HashMap<>();

  public Ledger(Tx tx) {
    this.tx = tx;
    this.ties = new Ties(tx);
    this.requests = new Requests(tx);
    this.bars = new BarTable(tx);
    this.deferrals = new Deferrals(tx);
    this.probes = new ProbeTable(tx);
  }

  /** Reads in one round the tombstones that later calls will ask for. */
  public void load(Collection<Ref> refs) throws SQLException {
    Map<Ref, Tombstone> found = Tombstone.read(tx, refs.stream().filter(asked::add).toList());
    tombstones.putAll(found);
    stored.addAll(found.keySet());
  }

  public BarTable bars() {
    return bars;
  }

  public Deferrals deferrals() {
    return deferrals;
  }

  public Ties ties() {
    return ties;
  }

  public Requests requests() {
    return requests;
  }

  public Lifecycle lifecycle(Ref ref) throws SQLException {
    if (!asked.contains(ref)) {
      load(List.of(ref));
    }
    return Tombstone.lifecycle(tombstones, ref);
  }

  /** Returns the owner of a subject's or a group's present key. */
  public Owner owner(Ref ref) throws SQLException {
    return new Owner(ref, lifecycle(ref).generation());
  }

  public List<Owner> owners(Collection<Ref> refs) throws SQLException {
    load(refs);
    return refs.stream()
        .map(ref -> new Owner(ref, Tombstone.lifecycle(tombstones, ref).generation()))
        .toList();
  }

  /** Returns the log index of a subject's latest erasure, even if they were reopened since. */
  public Optional<Long> erasure(Ref ref) throws SQLException {
    load(List.of(ref));
    return Optional.ofNullable(tombstones.get(ref)).map(Tombstone::erasure);
  }

  public void apply(long index, Entry entry, @Nullable UUID ticket) throws SQLException {
    if (entry instanceof Entry.Answer answer) {
      requests.remember(answer.request(), Answers.earlier(entry).orElse(index));
    }
    if (entry instanceof Entry.Erasure erasure) {
      opened.add(OpenErasure.of(index, erasure, ticket));
    }
    if (entry instanceof Entry.Erased e) {
      erase(index, e);
    } else if (entry instanceof Entry.ErasedPart e) {
      bars.raise(index, e);
      e.person().forEach(id -> ties.distrustTally(id, index));
    } else if (entry instanceof Entry.Expired e) {
      ties.distrustTally(e.subject(), index);
    } else if (entry instanceof Entry.AlreadyErased e) {
      Lifecycle before = lifecycle(e.subject());
      long receivedMs = Entries.epochMs(e.receivedAt());
      set(
          e.subject(),
          before.erasedAt(before.generation(), receivedMs, Entries.epochMs(e.sentAt())),
          e.erasure());
    } else if (entry instanceof Entry.Reopened e) {
      reopen(e.subject());
    } else if (entry instanceof Entry.Deferred e) {
      deferrals.add(new Deferral(index, e, ticket));
    } else if (entry instanceof Entry.Resumed e) {
      deferrals.remove(e.deferral());
    } else if (entry instanceof Entry.Noted e) {
      notes.put(index, e);
    } else if (entry instanceof Entry.Confirmed e) {
      confirmed.put(index, e);
      retire(e.notes(), 1, e.erasure());
    } else if (entry instanceof Entry.Probed e) {
      probes.ask(index, e);
    } else if (entry instanceof Entry.ProbeResult e) {
      probes.answer(index, e);
    } else if (entry instanceof Entry.Final e) {
      finals.put(e.erasure(), index);
    } else {
      tie(index, entry);
    }
  }

  /** Writes the tombstones and the rest, and removes the keys of all that is erased. */
  public void flush() throws SQLException {
    List<Tombstone> sorted =
        changed.values().stream()
            .sorted(Comparator.comparing(Tombstone::ref, Ref.INDEX_ORDER))
            .toList();
    Keyring.shredBelow(
        tx, sorted.stream().map(t -> new Owner(t.ref(), t.lifecycle().generation())).toList());
    Tombstone.write(tx, sorted, stored);
    ties.flush();
    requests.flush();
    bars.flush();
    deferrals.flush();
    probes.flush();
    Note.insert(tx, notes);
    OpenErasure.insert(tx, opened);
    Errand.insert(tx, errands);
    Errand.close(tx, confirmed);
    OpenErasure.close(tx, finals);
  }

  private void erase(long index, Entry.Erased e) throws SQLException {
    long receivedMs = Entries.epochMs(e.receivedAt());
    long sentMs = Entries.epochMs(e.sentAt());
    List<Ref> ids = e.person();
    Set<Ref> groups = ties.of(ids, Ties.Kind.GROUP);
    load(ids);
    for (Ref id : ids) {
      Lifecycle before = lifecycle(id);
      set(id, before.erasedAt(before.nextGeneration(e.generation()), receivedMs, sentMs), index);
      for (Ties.Kind kind : List.of(Ties.Kind.ALIAS, Ties.Kind.GROUP, Ties.Kind.RESTRICTION)) {
        ties.of(id, kind).keySet().forEach(other -> ties.remove(id, kind, other));
      }
    }
    ties.load(groups, Ties.Kind.MEMBER);
    for (Ref group : groups) {
      for (Ref member : ties.of(group, Ties.Kind.MEMBER).keySet()) {
        ties.remove(group, Ties.Kind.MEMBER, member);
        ties.remove(member, Ties.Kind.GROUP, group);
      }
    }
    retire(groups, e.generation(), index);
    if (!e.notes().isEmpty()) {
      errands.add(new Errand(index, e.notes()));
    }
  }

  /**
   * Destroys the keys of groups or of notes. Their tombstones keep a restore from reviving them.
   */
  private void retire(Collection<Ref> refs, long floor, long erasure) throws SQLException {
    load(refs);
    for (Ref ref : refs) {
      long next = lifecycle(ref).nextGeneration(floor);
      set(ref, new Lifecycle(next, false, Long.MIN_VALUE, Long.MIN_VALUE), erasure);
    }
  }

  private void reopen(Ref ref) throws SQLException {
    Optional<Long> erasure = erasure(ref);
    if (erasure.isPresent()) {
      set(ref, lifecycle(ref).reopened(), erasure.get());
    }
    bars.reopen(ref);
  }

  private void tie(long index, Entry entry) throws SQLException {
    if (entry instanceof Entry.Held e) {
      ties.add(e.subject(), Ties.Kind.HOLD, e.hold(), index);
    } else if (entry instanceof Entry.Released e) {
      e.held().forEach(id -> ties.remove(id, Ties.Kind.HOLD, e.hold()));
    } else if (entry instanceof Entry.Restricted e) {
      ties.add(e.subject(), Ties.Kind.RESTRICTION, Ref.NOBODY, index);
    } else if (entry instanceof Entry.Unrestricted e) {
      e.restricted().forEach(id -> ties.remove(id, Ties.Kind.RESTRICTION, Ref.NOBODY));
    } else if (entry instanceof Entry.Linked e && !lifecycle(e.subject()).erased()) {
      ties.add(e.subject(), Ties.Kind.ALIAS, e.alias(), index);
      ties.add(e.alias(), Ties.Kind.ALIAS, e.subject(), index);
    } else if (entry instanceof Entry.Unlinked e) {
      ties.remove(e.subject(), Ties.Kind.ALIAS, e.alias());
      ties.remove(e.alias(), Ties.Kind.ALIAS, e.subject());
    } else if (entry instanceof Entry.Shared e) {
      Ref group = Ref.group(e.members());
      for (Ref member : e.members()) {
        ties.add(group, Ties.Kind.MEMBER, member, index);
        ties.add(member, Ties.Kind.GROUP, group, index);
      }
    } else if (entry instanceof Entry.Unshared e) {
      // The ties towards the group stay, so that an erasure still finds its key.
      for (Ref member : ties.of(e.group(), Ties.Kind.MEMBER).keySet()) {
        ties.remove(e.group(), Ties.Kind.MEMBER, member);
      }
    }
  }

  private void set(Ref ref, Lifecycle lifecycle, long erasure) {
    Tombstone tombstone = new Tombstone(ref, lifecycle, erasure);
    tombstones.put(ref, tombstone);
    changed.put(ref, tombstone);
  }
}
