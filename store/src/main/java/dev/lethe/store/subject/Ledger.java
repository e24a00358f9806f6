package dev.lethe.store.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Gives log entries their effect on the tables, within one transaction.
 *
 * <p>The committer and a restore both go through here, so the tables hold nothing that the log
 * cannot give back, tickets aside.
 */
public final class Ledger {
  private final Map<Ref, Tombstone> tombstones;
  private final Map<Ref, Tombstone> changed = new HashMap<>();
  private final Map<RequestId, Long> answered = new HashMap<>();
  private final List<OpenErasure> opened = new ArrayList<>();
  private final Map<Long, Long> finals = new HashMap<>();

  /** Loads the subjects that the entries will be about. */
  public Ledger(Tx tx, Collection<Ref> subjects) throws SQLException {
    tombstones = Tombstone.read(tx, subjects);
  }

  /** Returns the subject whose lifecycle an entry changes. */
  public static Optional<Ref> subjectOf(Entry entry) {
    if (entry instanceof Entry.Erased erased) {
      return Optional.of(erased.subject());
    } else if (entry instanceof Entry.AlreadyErased again) {
      return Optional.of(again.subject());
    } else if (entry instanceof Entry.Reopened reopened) {
      return Optional.of(reopened.subject());
    }
    return Optional.empty();
  }

  public Lifecycle lifecycle(Ref ref) {
    return Tombstone.lifecycle(tombstones, ref);
  }

  /** Returns the log index of an erased subject's latest erasure. */
  public long erasure(Ref ref) {
    return requireNonNull(tombstones.get(ref)).erasure();
  }

  /** Returns the entry that answered a request within this transaction. */
  public @Nullable Long answer(RequestId id) {
    return answered.get(id);
  }

  public void apply(long index, Entry entry, @Nullable UUID ticket) {
    if (entry instanceof Entry.Erased e) {
      long receivedAtMs = Entries.epochMs(e.receivedAt());
      Lifecycle after =
          lifecycle(e.subject())
              .erasedAt(e.generation(), receivedAtMs, Entries.epochMs(e.sentAt()));
      set(new Tombstone(e.subject(), after, index));
      remember(e.subject(), e.request(), index);
      long shreddedAtMs = Entries.epochMs(e.committedAt());
      opened.add(
          new OpenErasure(
              index, e.subject(), receivedAtMs, shreddedAtMs, e.memories(), e.from(), ticket));
    } else if (entry instanceof Entry.AlreadyErased e) {
      Lifecycle before = lifecycle(e.subject());
      Lifecycle after =
          before.erasedAt(
              before.generation(), Entries.epochMs(e.receivedAt()), Entries.epochMs(e.sentAt()));
      set(new Tombstone(e.subject(), after, e.erasure()));
      remember(e.subject(), e.request(), e.erasure());
    } else if (entry instanceof Entry.Reopened e) {
      Tombstone before = tombstones.get(e.subject());
      if (before != null) {
        set(new Tombstone(e.subject(), before.lifecycle().reopened(), before.erasure()));
      }
      remember(e.subject(), e.request(), index);
    } else if (entry instanceof Entry.Final e) {
      finals.put(e.erasure(), index);
    }
  }

  /** Writes the tombstones, and removes the keys of all that they erase. */
  public void flush(Tx tx) throws SQLException {
    Keyring.shredBelow(
        tx,
        changed.values().stream()
            .map(t -> new Owner(t.ref(), t.lifecycle().generation()))
            .toList());
    Tombstone.write(tx, changed.values());
    RequestId.write(tx, answered);
    OpenErasure.insert(tx, opened);
    OpenErasure.close(tx, finals);
  }

  private void set(Tombstone tombstone) {
    tombstones.put(tombstone.ref(), tombstone);
    changed.put(tombstone.ref(), tombstone);
  }

  private void remember(Ref ref, byte @Nullable [] digest, long index) {
    RequestId.of(ref, digest).ifPresent(id -> answered.put(id, index));
  }
}
