package dev.lethe.store.settle;

import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import dev.lethe.core.entry.Answers;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Origin;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Policy;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Leaves;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.Inventory;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Pruning;
import dev.lethe.store.subject.Sweeper;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What one commit has decided so far, and the state that it decides the rest against. */
final class Docket implements AutoCloseable {
  /** Above any operator's: within a batch, the committer's rows are a subject's later ones. */
  private static final long FIRST_SERIAL = 1L << 62;

  /** Looking for replaced versions reads all of a key's rows, so only some writes ask for it. */
  private static final int WRITES_PER_SWEEP = 32;

  private record Decided(Entry entry, @Nullable UUID ticket, @Nullable Reason refusal) {}

  final Tx tx;
  final Pepper pepper;
  final Ledger ledger;
  final Leaves leaves;
  final Inventory inventory;
  final Pruning pruning;
  final long fence;
  final String now = Entries.now();

  private final Policy policy;
  private final long batch;
  private final long firstIndex;
  private final List<Decided> decided = new ArrayList<>();
  private final Set<Long> replacing = new HashSet<>();
  private final Set<Expiries.Due> expiries = new HashSet<>();
  private final Set<Expiries.Due> scheduled = new HashSet<>();
  private final Set<Expiries.Due> taken = new HashSet<>();
  private final Set<Ref> noticed = new HashSet<>();
  private boolean anyNotes;
  private boolean residue;

  Docket(Tx tx, Store store, long fence, long batch, long firstIndex) throws SQLException {
    this.tx = tx;
    this.pepper = store.pepper();
    this.policy = store.policy();
    this.ledger = new Ledger(tx);
    this.leaves = store.keyring().leaves(tx);
    this.inventory = new Inventory(tx, pepper);
    this.pruning = new Pruning(tx, leaves, inventory);
    this.fence = fence;
    this.batch = batch;
    this.firstIndex = firstIndex;
    this.anyNotes = Note.anyExist(tx);
  }

  /** Logs an entry, and gives it its effect. */
  void log(Entry entry, @Nullable UUID ticket) throws SQLException {
    ledger.apply(nextIndex(), entry, ticket);
    decided.add(new Decided(entry, ticket, null));
  }

  void refuse(Request request, Reason reason) {
    Entry entry = new Entry.Refused(request.ref(), reason.code(), request.origin().place());
    decided.add(new Decided(entry, request.origin().ticket(), reason));
  }

  /** Answers a command whose id was seen before, and says whether it was one. */
  boolean isRepeat(Request request, byte @Nullable [] digest, boolean erases) throws SQLException {
    Long first = ledger.requests().answer(digest).orElse(null);
    if (first != null) {
      Outcome outcome = Outcome.APPLIED;
      if (erases) {
        boolean waits =
            ledger.deferrals().of(List.of(request.ref())).stream()
                .anyMatch(deferral -> deferral.index() == first);
        outcome = waits ? Outcome.DEFERRED : Outcome.ALREADY_ERASED;
      }
      Origin origin = request.origin();
      log(
          new Entry.Repeated(request.ref(), first, outcome.wire(), origin.place()),
          origin.ticket());
    }
    return first != null;
  }

  /** Calls for a rotation: Kafka holds an erased subject's id under a living key. */
  void leaveResidue() {
    residue = true;
  }

  Person person(Ref ref) throws SQLException {
    return Person.of(ledger.ties(), ref);
  }

  /** Encrypts and logs a write. */
  void store(Request.Write write, SubjectKey key, UUID digest) throws SQLException {
    long index = nextIndex();
    MemoryRow row =
        key.encrypt(
            digest, fence, batch, FIRST_SERIAL + index, write.effectiveTimeMs(), write.plaintext());
    inventory.add(key.owner(), row);
    if (write.others().isEmpty()) {
      ledger.ties().distrustTally(write.ref(), index);
    }
    if (write.memoryId() != null && index % WRITES_PER_SWEEP == 0) {
      replacing.add(key.leaf());
    }
    Long expiresMs = write.expiresMs();
    if (expiresMs != null) {
      schedule(key.owner().ref(), expiresMs);
    }
    log(Entry.Stored.of(Decision.Stored.of(write, key, row, false, 0)), null);
  }

  /** Keeps an id, and perhaps a location, for the other stores. */
  void note(Ref ref, Note note) throws SQLException {
    anyNotes = true;
    log(note.seal(leaves.obtain(Note.keeper(ledger.owner(ref)))), null);
  }

  /** Returns the keys of the notes on these ids. */
  List<SubjectKey> notesOn(Collection<Ref> ids) throws SQLException {
    return anyNotes
        ? leaves.find(ledger.owners(ids).stream().map(Note::keeper).toList())
        : List.of();
  }

  /** Reads which of these looks for expired memories are still to be taken. */
  void loadLooks(Collection<Expiries.Due> looks) throws SQLException {
    scheduled.addAll(Expiries.scheduled(tx, looks));
  }

  /** Takes a look that was loaded off the schedule, and says whether it was still on it. */
  boolean take(Expiries.Due look) {
    return scheduled.contains(look) && taken.add(look);
  }

  void schedule(Ref holder, long expiresMs) {
    expiries.add(Expiries.Due.of(holder, expiresMs, policy));
  }

  /** Tells the operators of all these ids but the one whose command it was. That one knows. */
  void notice(Collection<Ref> ids, Ref cause) {
    ids.stream().filter(id -> !id.equals(cause)).forEach(noticed::add);
  }

  /** Writes everything but the entries, which the same transaction must log. */
  Settlement.Settled finish() throws SQLException {
    pruning.flush();
    Expiries.unschedule(tx, taken);
    Expiries.schedule(tx, expiries);
    Sweeper.queueReplaced(tx, UUID.randomUUID(), fence, batch, replacing);
    Notices.post(tx, firstIndex, noticed);
    ledger.flush();
    Set<Long> finals =
        OpenErasure.finals(
                tx, decided.stream().flatMap(d -> Answers.earlier(d.entry).stream()).toList())
            .keySet();
    Bundle.Builder entries = new Bundle.Builder();
    for (Decided next : decided) {
      result(firstIndex + entries.size(), next, finals)
          .ifPresentOrElse(
              result -> entries.add(next.entry, result), () -> entries.add(next.entry));
    }
    return new Settlement.Settled(
        entries,
        decided.stream().anyMatch(d -> d.entry instanceof Entry.Answer),
        residue || decided.stream().anyMatch(d -> leavesResidue(d.entry)));
  }

  @Override
  public void close() {
    leaves.close();
  }

  private long nextIndex() {
    return firstIndex + decided.size();
  }

  private Optional<Result> result(long index, Decided next, Set<Long> finals) {
    if (next.entry instanceof Entry.Refused refused) {
      Position at = refused.from().position(policy.topics());
      return Optional.of(
          new Result(at, next.ticket, Outcome.REFUSED, next.refusal, null, null, null));
    }
    return Answers.of(index, next.entry, policy.topics(), next.ticket, finals::contains);
  }

  /** Says whether a key was removed, or Kafka may hold something of an erased subject. */
  private static boolean leavesResidue(Entry entry) {
    return entry instanceof Entry.Erasure
        || entry instanceof Entry.Expired
        || entry instanceof Entry.AlreadyErased
        || entry instanceof Entry.Repeated
        || entry instanceof Entry.Refused;
  }
}
