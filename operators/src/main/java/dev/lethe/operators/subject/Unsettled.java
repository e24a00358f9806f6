package dev.lethe.operators.subject;

import dev.lethe.core.subject.Ref;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.db.Database;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * The subjects whom an operator may not decide for, because the committer has yet to decide
 * something about them or has done so on someone else's command. Their writes go to the committer.
 *
 * <p>A subject comes back only between batches. So within a batch, their rows from the operator are
 * older than their rows from the committer.
 */
final class Unsettled {
  /** How long writes may be decided without asking for news. A write that races is read again. */
  private static final Duration NEWS_LEASE = Duration.ofMillis(50);

  /** Well within the time for which notices are kept. */
  private static final Duration MAX_SILENCE = Duration.ofMinutes(5);

  private final Database db;
  private final Residents residents;

  /** For each, the batch that has to be published first. */
  private final Map<Ref, Long> until = new HashMap<>();

  private long heard = Notices.NOTHING_AT_HAND;
  private long heardAtNanos = System.nanoTime() - NEWS_LEASE.toNanos();
  private long publishedBelow;

  Unsettled(Database db, Residents residents) {
    this.db = db;
    this.residents = residents;
  }

  boolean contains(Ref ref) {
    return until.containsKey(ref);
  }

  void add(Ref ref, long batch) throws Exception {
    until.merge(ref, batch, Long::max);
    residents.dismiss(ref);
  }

  /** Returns the log's size when the news was last asked for. */
  long heard() {
    return heard;
  }

  void listenIfDue() throws Exception {
    if (System.nanoTime() - heardAtNanos >= NEWS_LEASE.toNanos()) {
      listen();
    }
  }

  void listen() throws Exception {
    long askedAtNanos = System.nanoTime();
    Notices.News news = db.get(tx -> Notices.since(tx, heard));
    if (System.nanoTime() - heardAtNanos > MAX_SILENCE.toNanos()) {
      residents.dismissAll();
    }
    for (Ref ref : news.subjects()) {
      add(ref, Long.MIN_VALUE);
    }
    heard = news.heard();
    heardAtNanos = askedAtNanos;
  }

  /** The committer publishes before it lets a checkpoint through. */
  void completed(long checkpointId) {
    publishedBelow = Math.max(publishedBelow, checkpointId);
  }

  void endBatch() {
    until.values().removeIf(batch -> batch < publishedBelow);
  }
}
