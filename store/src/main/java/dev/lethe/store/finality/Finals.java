package dev.lethe.store.finality;

import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.OpenErasure;
import java.util.List;
import java.util.Set;

/** Logs that erasures are final. */
final class Finals {
  private static final int ERASURES_PER_TRANSACTION = 2000;

  private Finals() {}

  /**
   * Logs a final entry for each open erasure below {@code covers}, and returns whether none is
   * left.
   *
   * @param clearServed whether to leave open those with clear input
   */
  static boolean log(
      Store store, long covers, long rotation, String destroyedRoot, boolean clearServed) {
    Pepper pepper = store.pepper();
    Topics topics = store.policy().topics();
    record Page(long next, boolean complete) {}
    boolean complete = true;
    for (long position = 0; position < covers; ) {
      long from = position;
      Page page =
          store
              .db()
              .getExclusive(
                  tx -> {
                    Head head = Head.read(tx);
                    // A restore is rewriting the log. A destruction, though, makes erasures final.
                    if (!head.condition().equals(Head.DESTROYED)) {
                      head.requireLive();
                    }
                    List<OpenErasure> open =
                        OpenErasure.between(tx, from, covers, ERASURES_PER_TRANSACTION);
                    Set<Ref> clear =
                        ClearInput.affected(tx, open.stream().map(OpenErasure::ref).toList());
                    List<OpenErasure> ready =
                        open.stream()
                            .filter(e -> !clearServed || !clear.contains(e.ref()))
                            .toList();
                    Ledger ledger = new Ledger(tx, List.of());
                    Bundle.Builder entries = new Bundle.Builder();
                    long first = head.logSize();
                    List<Entry.Copy> sources = Sources.notCovered(tx);
                    for (OpenErasure erasure : ready) {
                      Entry entry =
                          entry(
                              erasure.entry(),
                              rotation,
                              destroyedRoot,
                              clear.contains(erasure.ref()),
                              sources);
                      ledger.apply(first + entries.size(), entry, null);
                      entries.add(entry, erasure.result(topics, Stage.FINAL));
                    }
                    ledger.flush(tx);
                    LogTable.append(tx, pepper, entries);
                    boolean last = open.size() < ERASURES_PER_TRANSACTION;
                    return new Page(
                        last ? covers : open.get(open.size() - 1).entry() + 1,
                        ready.size() == open.size());
                  });
      position = page.next();
      complete &= page.complete();
    }
    return complete;
  }

  static Entry entry(
      long erasure,
      long rotation,
      String destroyedRoot,
      boolean hadClearInput,
      List<Entry.Copy> stores) {
    String input = hadClearInput ? Entry.Final.INPUT_NOT_SERVED : Entry.Final.INPUT_DESTROYED;
    return new Entry.Final(erasure, Entries.now(), rotation, destroyedRoot, input, stores);
  }
}
