package dev.lethe.store.commit;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.store.db.Tx;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.subject.RequestId;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Decides one commit's lifecycle commands against the database, which has the last word. */
final class Settlement {
  private final Tx tx;
  private final Topics topics;
  private final List<Decision.Changed> changes;
  private final long firstIndex;
  private final String now;
  private final Ledger ledger;
  private final Map<RequestId, Long> answered;
  private final Bundle.Builder entries = new Bundle.Builder();

  Settlement(Tx tx, Topics topics, List<Decision.Changed> changes, long firstIndex, String now)
      throws SQLException {
    this.tx = tx;
    this.topics = topics;
    this.changes = changes;
    this.firstIndex = firstIndex;
    this.now = now;
    this.ledger = new Ledger(tx, changes.stream().map(Decision::ref).distinct().toList());
    this.answered =
        RequestId.read(
            tx,
            changes.stream()
                .flatMap(c -> RequestId.toLookUp(c.change(), ledger.lifecycle(c.ref())))
                .toList());
  }

  /** Shreds keys and writes tombstones. Returns the entries that the same transaction must log. */
  Bundle.Builder settle() throws SQLException {
    List<Entry> decided = new ArrayList<>();
    for (Decision.Changed changed : changes) {
      Entry entry = decide(changed);
      ledger.apply(firstIndex + decided.size(), entry, changed.origin().ticket());
      decided.add(entry);
      // The operator encrypted this subject's later writes on the strength of its own answer.
      if (!ledger.lifecycle(changed.ref()).equals(changed.after())) {
        throw new LetheException("keyed state disagrees with the database; it will be reloaded");
      }
    }
    ledger.flush(tx);
    Set<Long> finals =
        OpenErasure.finals(tx, decided.stream().flatMap(e -> earlier(e).stream()).toList())
            .keySet();
    for (int i = 0; i < decided.size(); i++) {
      entries.add(decided.get(i), result(changes.get(i), decided.get(i), firstIndex + i, finals));
    }
    return entries;
  }

  private Entry decide(Decision.Changed changed) {
    Request.Change change = changed.change();
    Ref ref = change.ref();
    Place place = change.origin().place();
    Optional<Long> first =
        RequestId.of(change)
            .map(id -> answered.containsKey(id) ? answered.get(id) : ledger.answer(id));
    if (first.isPresent()) {
      return new Entry.Repeated(ref, first.get(), place);
    }
    if (!(change instanceof Request.Erase erase)) {
      return new Entry.Reopened(ref, change.basis(), change.digest(), place);
    }
    String receivedAt = Entries.time(erase.receivedAtMs());
    String sentAt = Entries.time(erase.origin().sentAtMs());
    Lifecycle before = ledger.lifecycle(ref);
    if (before.erased()) {
      return new Entry.AlreadyErased(
          ref, ledger.erasure(ref), receivedAt, sentAt, erase.basis(), erase.digest(), place);
    }
    return new Entry.Erased(
        ref,
        receivedAt,
        sentAt,
        now,
        erase.basis(),
        changed.memories(),
        erase.digest(),
        List.of(),
        before.after(erase).generation(),
        erase.sealedSalt(),
        place);
  }

  /** Returns the earlier entry that answers this one. */
  private static Optional<Long> earlier(Entry entry) {
    if (entry instanceof Entry.AlreadyErased again) {
      return Optional.of(again.erasure());
    }
    return entry instanceof Entry.Repeated repeat ? Optional.of(repeat.first()) : Optional.empty();
  }

  private Result result(Decision.Changed changed, Entry entry, long index, Set<Long> finals) {
    Position at = changed.origin().place().position(topics);
    UUID ticket = changed.origin().ticket();
    if (changed.change() instanceof Request.Reopen) {
      return new Result(at, ticket, Outcome.APPLIED, null, null, null, null);
    }
    // These are sent only once this commit is anchored.
    if (entry instanceof Entry.Erased erased) {
      return new Result(at, ticket, Outcome.ERASED, null, erased.memories(), Stage.ANCHORED, index);
    }
    long erasure = earlier(entry).orElseThrow();
    Stage stage = finals.contains(erasure) ? Stage.FINAL : Stage.ANCHORED;
    return new Result(at, ticket, Outcome.ALREADY_ERASED, null, null, stage, erasure);
  }
}
