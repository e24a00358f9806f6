package dev.lethe.store.settle;

import dev.lethe.core.command.Reason;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Bars;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Ties;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Decides the requests that the operators left to one commit. */
public final class Settlement {
  private static final int REQUESTS_READ_AHEAD = 1000;

  /**
   * What the transaction must go on to log.
   *
   * @param urgent whether a sender waits for these entries to be anchored
   * @param residue whether they call for a rotation
   */
  public record Settled(Bundle.Builder entries, boolean urgent, boolean residue) {}

  private final Docket docket;
  private final Erasing erasing;
  private final Orders orders;

  private Settlement(Docket docket, boolean otherStores) {
    this.docket = docket;
    this.erasing = new Erasing(docket, otherStores);
    this.orders = new Orders(docket, erasing);
  }

  /**
   * Decides them, within the transaction that has just published the operators' own writes.
   *
   * @param batch the last of the batches that it publishes
   * @param firstIndex where in the log the entries will start
   */
  public static Settled run(
      Tx tx, Store store, long fence, long batch, long firstIndex, List<Decision.Referred> referred)
      throws SQLException {
    if (referred.isEmpty()) {
      return new Settled(new Bundle.Builder(), false, false);
    }
    try (Docket docket = new Docket(tx, store, fence, batch, firstIndex)) {
      Settlement settlement = new Settlement(docket, !store.backends().storeNames().isEmpty());
      for (List<Decision.Referred> run : Tx.slices(inOrderSent(referred), REQUESTS_READ_AHEAD)) {
        ReadAhead.run(docket, settlement.orders, run);
        for (Decision.Referred next : run) {
          settlement.decide(next);
          tx.keepAlive();
        }
      }
      return docket.finish();
    }
  }

  /**
   * Interleaves the subjects' requests by the time they were sent, and keeps each subject's own
   * order. Within a millisecond, what protects data comes first and what lifts a hold comes last.
   */
  private static List<Decision.Referred> inOrderSent(List<Decision.Referred> referred) {
    record Ranked(long rank, Decision.Referred decision) {}
    Map<Ref, Long> reached = new HashMap<>();
    List<Ranked> ranked = new ArrayList<>();
    for (Decision.Referred next : referred) {
      int tie =
          switch (next.request() instanceof Request.Other other ? other.command().type() : "") {
            case "hold", "link" -> 0;
            case "release", "unlink" -> 2;
            default -> 1;
          };
      long sentMs = Math.min(next.origin().sentAtMs(), Long.MAX_VALUE / 4);
      ranked.add(new Ranked(reached.merge(next.ref(), 3 * sentMs + tie, Long::max), next));
    }
    ranked.sort(Comparator.comparingLong(Ranked::rank));
    return ranked.stream().map(Ranked::decision).toList();
  }

  private void decide(Decision.Referred referred) throws SQLException {
    Request request = referred.request();
    if (request instanceof Request.Write write) {
      write(write);
    } else if (request instanceof Request.Erase erase) {
      erasing.whole(erase, referred.tally(), erase.ref());
    } else if (request instanceof Request.Expire expire) {
      erasing.expire(expire);
    } else {
      orders.decide((Request.Other) request);
    }
  }

  /** Decides a shared write, or one whose subject has a command on its way. */
  private void write(Request.Write write) throws SQLException {
    Ledger ledger = docket.ledger;
    Optional<Reason> refusal = Optional.empty();
    for (Ref subject : write.subjects()) {
      Lifecycle lifecycle = ledger.lifecycle(subject);
      Bars bars = ledger.bars().of(subject);
      UUID ownDigest = bars.byTag().isEmpty() ? null : ownDigest(subject, write);
      refusal =
          refusal
              .or(() -> lifecycle.refusal(write))
              .or(() -> bars.refusal(write, ownDigest, docket.pepper));
    }
    if (refusal.isEmpty()) {
      Ref holder = write.holder();
      SubjectKey key = docket.leaves.obtain(ledger.owner(holder));
      UUID digest = key.digest(write.memoryId());
      refusal = ledger.bars().of(holder).refusal(write, digest, docket.pepper);
      if (refusal.isEmpty()) {
        if (!holder.isPerson() && ledger.ties().of(holder, Ties.Kind.MEMBER).isEmpty()) {
          docket.log(new Entry.Shared(write.subjects()), null);
        }
        docket.store(write, key, digest);
      }
    }
    refusal.ifPresent(reason -> docket.refuse(write, reason));
  }

  /** A forget bars an id under the person's own key, and that covers shared memories too. */
  private @Nullable UUID ownDigest(Ref subject, Request.Write write) throws SQLException {
    List<SubjectKey> keys = docket.leaves.find(List.of(docket.ledger.owner(subject)));
    return keys.isEmpty() ? null : keys.get(0).digest(write.memoryId());
  }
}
