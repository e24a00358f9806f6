package dev.lethe.store.commit;

import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Policy;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import dev.lethe.store.log.BundleRef;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.BulkLoad;
import dev.lethe.store.subject.ClearSubjects;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.Sweeper;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Decisions that phase 1 loads in one transaction. One thread fills it, then one loads it. */
public final class Chunk {
  private static final int FULL_BYTES = 4 << 20;
  private static final int FULL_DECISIONS = 4000;

  private final UUID id = UUID.randomUUID();
  private final Policy policy;
  private final long fence;
  private final long batch;
  private final List<MemoryRow> rows = new ArrayList<>();
  private final Set<Long> replacing = new HashSet<>();
  private final Set<Ref> clearSubjects = new HashSet<>();
  private final Bundle.Builder entries = new Bundle.Builder();
  private final List<Decision.Referred> referred = new ArrayList<>();
  private final Set<Expiries.Due> expiries = new HashSet<>();
  private final Map<InputPartition, Span> spans = new HashMap<>();
  private boolean refusals;
  private long bytes;
  private long heard = Notices.NOTHING_AT_HAND;

  public Chunk(Policy policy, long fence, long batch) {
    this.policy = policy;
    this.fence = fence;
    this.batch = batch;
  }

  public void add(Decision decision) {
    Origin origin = decision.origin();
    Place place = origin.place();
    if (place.isRecord()) {
      spans.merge(place.partition(), Span.of(origin), Span::union);
    }
    if (decision instanceof Decision.Stored stored) {
      add(stored);
    } else if (decision instanceof Decision.Refused refused) {
      refusals = true;
      entries.add(
          new Entry.Refused(refused.ref(), refused.reason().code(), place),
          result(origin, Outcome.REFUSED, refused.reason()));
    } else if (decision instanceof Decision.Rejected rejected) {
      // It opened, so it lies in Kafka under a living key, and its subject may be erased.
      refusals |= !rejected.ref().equals(Ref.NOBODY);
      entries.add(
          new Entry.Rejected(rejected.reason().code(), place),
          result(origin, Outcome.REJECTED, rejected.reason()));
    } else {
      referred.add((Decision.Referred) decision);
      bytes += ((Decision.Referred) decision).bytes();
    }
  }

  /** Notes that Kafka holds something of this subject in clear. */
  public void markClear(Ref ref) {
    clearSubjects.add(ref);
  }

  public boolean isFull() {
    return bytes >= FULL_BYTES || entries.size() + referred.size() >= FULL_DECISIONS;
  }

  /** Phase 1: loads everything, invisible to readers. */
  public Prepared stage(Database db) {
    List<Bundle> bundles = entries.build();
    // In the index's order, which keeps its pages warm and a subject's rows side by side.
    rows.sort(Comparator.comparingLong(MemoryRow::leaf));
    boolean loads = !bundles.isEmpty() || !clearSubjects.isEmpty();
    if (loads) {
      db.run(tx -> load(tx, bundles));
    }
    List<BundleRef> refs = bundles.stream().map(BundleRef::of).toList();
    return new Prepared(
        fence, loads ? List.of(id) : List.of(), refs, referred, spans, refusals, heard);
  }

  private void add(Decision.Stored stored) {
    MemoryRow row = stored.row();
    if (row.fence() != fence || row.batch() != batch) {
      throw new IllegalStateException("a row of another batch reached this chunk");
    }
    rows.add(row);
    bytes += row.ciphertext().length;
    if (stored.replaces()) {
      replacing.add(row.leaf());
    }
    Long expiresMs = stored.expiresMs();
    if (expiresMs != null) {
      expiries.add(Expiries.Due.of(stored.ref(), expiresMs, policy));
    }
    heard = Math.min(heard, stored.heard());
    entries.add(Entry.Stored.of(stored));
  }

  private void load(Tx tx, List<Bundle> bundles) throws SQLException {
    int inserted =
        tx.update(
            """
            INSERT INTO lethe.staged (id, fence, batch, leaves, bundles) VALUES (?, ?, ?, ?, ?)
            ON CONFLICT (id) DO NOTHING""",
            id,
            fence,
            batch,
            Column.int8(MemoryRow::leaf).of(rows),
            Column.text(Bundle::id).of(bundles));
    if (inserted == 0) {
      return; // An earlier try committed unseen.
    }
    BulkLoad.insert(tx, rows);
    LogTable.insert(tx, bundles);
    Sweeper.queueReplaced(tx, id, fence, batch, replacing);
    Expiries.schedule(tx, expiries);
    ClearSubjects.mark(tx, clearSubjects);
  }

  private Result result(Origin origin, Outcome outcome, Reason reason) {
    return new Result(
        origin.place().position(policy.topics()),
        origin.ticket(),
        outcome,
        reason,
        null,
        null,
        null);
  }
}
