package dev.lethe.console.http;

import dev.lethe.console.access.TenantErasures;
import dev.lethe.console.access.Token;
import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.log.Activity;
import dev.lethe.store.log.LogTable;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;

/** Turns the committed log into the stages of one tenant's erasures, each once and in order. */
final class StageFeed {
  private static final int BUNDLES_PER_STEP = 4;

  /** While the bucket is down, no more of the log is read than this many stages. */
  private static final int MAX_WAITING = 100_000;

  /** A stage that is reached once the entry at {@code index} is anchored. */
  private record Waiting(long index, Erasures.Status stage) {}

  private final Token token;
  private final Deque<Waiting> waiting = new ArrayDeque<>();
  private long position;
  private long anchored;
  private boolean caughtUp = true;

  StageFeed(Token token, long anchored) {
    this.token = token;
    this.position = anchored;
    this.anchored = anchored;
  }

  long anchored() {
    return anchored;
  }

  boolean isCaughtUp() {
    return caughtUp;
  }

  List<Erasures.Status> next(Store store) {
    Activity activity = store.db().get(tx -> Activity.since(tx, position));
    // Whatever lies before it holds only writes.
    position = Math.max(position, activity.nextUrgent());
    anchored = activity.anchored();
    caughtUp = position >= activity.committed() || waiting.size() >= MAX_WAITING;
    List<Erasures.Status> reached = caughtUp ? new ArrayList<>() : read(store);
    while (!waiting.isEmpty() && waiting.element().index() < anchored) {
      reached.add(waiting.remove().stage());
    }
    return reached;
  }

  private List<Erasures.Status> read(Store store) {
    Pepper pepper = store.pepper();
    List<LogTable.Row> rows =
        store.db().get(tx -> LogTable.read(tx, pepper, position, BUNDLES_PER_STEP));
    Erasures erasures = new Erasures(store);
    List<Erasures.Status> shredded = new ArrayList<>();
    for (LogTable.Row row : rows) {
      for (byte[] bytes : row.entries()) {
        long index = position++;
        Entry entry = Entries.decode(bytes);
        if (entry instanceof Entry.Final last) {
          stage(store, last.erasure(), erasures.entry(last.erasure()), Stage.FINAL)
              .ifPresent(stage -> waiting.add(new Waiting(index, stage)));
        } else if (entry instanceof Entry.Deferred deferral) {
          if (TenantErasures.shows(store, token, deferral)) {
            waiting.add(new Waiting(index, erasures.deferred(index, deferral, true)));
          }
        } else if (entry instanceof Entry.Resumed resumed) {
          if (erasures.entry(resumed.deferral()) instanceof Entry.Deferred ended
              && TenantErasures.shows(store, token, ended)) {
            waiting.add(new Waiting(index, erasures.deferred(resumed.deferral(), ended, false)));
          }
        } else {
          stage(store, index, entry, Stage.SHREDDED).ifPresent(shredded::add);
          stage(store, index, entry, Stage.ANCHORED)
              .ifPresent(stage -> waiting.add(new Waiting(index, stage)));
        }
      }
    }
    return shredded;
  }

  private Optional<Erasures.Status> stage(Store store, long index, Entry entry, Stage stage) {
    return entry instanceof Entry.Erasure e && TenantErasures.shows(store, token, e)
        ? Optional.of(
            new Erasures.Status(
                index,
                stage,
                Instant.parse(e.receivedAt()),
                e.memories(),
                null,
                null,
                e.scope(),
                stage != Stage.SHREDDED))
        : Optional.empty();
  }
}
