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
import dev.lethe.store.subject.ClearSubjects;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.OpenErasure;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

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
    Set<String> known = store.backends().storeNames();
    Map<Long, List<Entry.Copy>> untouched = Untouched.below(store, covers);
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
                    boolean destroyed = head.condition().equals(Head.DESTROYED);
                    if (!destroyed) {
                      head.requireLive();
                    }
                    List<OpenErasure> open =
                        OpenErasure.between(tx, from, covers, ERASURES_PER_TRANSACTION);
                    List<OpenErasure> covered =
                        open.stream().filter(e -> destroyed || e.ready() < covers).toList();
                    Set<Ref> marked =
                        ClearSubjects.affected(
                            tx, covered.stream().flatMap(e -> e.refs().stream()).toList());
                    Predicate<OpenErasure> clear = e -> !Collections.disjoint(e.refs(), marked);
                    List<OpenErasure> ready =
                        covered.stream().filter(e -> !clearServed || !clear.test(e)).toList();
                    Ledger ledger = new Ledger(tx);
                    Bundle.Builder entries = new Bundle.Builder();
                    long first = head.logSize();
                    List<Entry.Copy> sources = Sources.notCovered(tx);
                    for (OpenErasure erasure : ready) {
                      Entry entry =
                          entry(
                              erasure.entry(),
                              rotation,
                              destroyedRoot,
                              clear.test(erasure),
                              copies(
                                  untouched.getOrDefault(erasure.entry(), erasure.stores()),
                                  known,
                                  sources));
                      ledger.apply(first + entries.size(), entry, null);
                      entries.add(entry, erasure.result(topics, Stage.FINAL));
                    }
                    ledger.flush();
                    LogTable.append(tx, pepper, entries);
                    boolean last = open.size() < ERASURES_PER_TRANSACTION;
                    return new Page(
                        last ? covers : open.get(open.size() - 1).entry() + 1,
                        ready.size() == covered.size());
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

  /** Adds to what was confirmed each place that Lethe knows of and has not erased in. */
  static List<Entry.Copy> copies(
      List<Entry.Copy> confirmed, Collection<String> known, List<Entry.Copy> sources) {
    List<Entry.Copy> copies = new ArrayList<>(confirmed);
    for (String name : known) {
      if (confirmed.stream().noneMatch(copy -> copy.store().equals(name))) {
        copies.add(Entry.Copy.notCovered(name));
      }
    }
    sources.stream().filter(source -> !copies.contains(source)).forEach(copies::add);
    return copies;
  }
}
