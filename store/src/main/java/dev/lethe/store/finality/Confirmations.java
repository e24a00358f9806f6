package dev.lethe.store.finality;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.Errand;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.Whereabouts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Ends the errands that every other store has confirmed, and shreds the notes that they needed. */
final class Confirmations {
  private static final int PAGE = 500;

  /** Keeps an entry within its size limit, however many places lineage has named. */
  private static final int MAX_COPIES = 300;

  private final Store store;
  private long position;

  Confirmations(Store store) {
    this.store = store;
  }

  /** Looks at the next few errands, and returns whether any has ended. */
  boolean step(long anchored) {
    List<Errand> page = store.db().get(tx -> Errand.between(tx, position, anchored, PAGE));
    position = page.size() < PAGE ? 0 : page.get(PAGE - 1).erasure() + 1;
    if (page.isEmpty()) {
      return false;
    }
    List<Entry.Confirmed> ready = store.keyring().read((tx, paths) -> ready(tx, paths, page));
    if (!ready.isEmpty()) {
      Pepper pepper = store.pepper();
      store.db().runExclusive(tx -> log(tx, pepper, ready));
    }
    return !ready.isEmpty();
  }

  /** Says in words which stores each of these erasures still waits for. */
  static Map<Long, String> awaited(Tx tx, Collection<Long> erasures, Set<String> stores)
      throws SQLException {
    Map<Long, String> reasons = new HashMap<>();
    Visit.read(tx, Errand.open(tx, erasures))
        .forEach(
            (erasure, visits) -> {
              StringJoiner waits =
                  new StringJoiner("; ")
                      .setEmptyValue("the other stores' confirmation to be logged");
              for (String name : stores) {
                Visit visit = visits.getOrDefault(name, Visit.first(erasure, name));
                if (!visit.isDone()) {
                  String trouble = visit.trouble().isEmpty() ? "" : " (" + visit.trouble() + ")";
                  waits.add("store " + name + " to confirm" + trouble);
                }
              }
              reasons.put(erasure, waits.toString());
            });
    return reasons;
  }

  private List<Entry.Confirmed> ready(Tx tx, Paths paths, List<Errand> page) throws SQLException {
    Set<String> stores = store.backends().storeNames();
    Map<Long, Map<String, Visit>> all = Visit.read(tx, page.stream().map(Errand::erasure).toList());
    List<Entry.Confirmed> ready = new ArrayList<>();
    for (Errand errand : page) {
      Map<String, Visit> visits = requireNonNull(all.get(errand.erasure()));
      if (stores.stream().allMatch(name -> visits.containsKey(name) && visits.get(name).isDone())) {
        List<Entry.Copy> copies = new ArrayList<>();
        // A store that was taken out of the configuration before it confirmed is named too.
        visits.forEach(
            (name, visit) ->
                copies.add(
                    visit.state().equals(Entry.Copy.DELETED)
                        ? new Entry.Copy(name, visit.state(), visit.found())
                        : new Entry.Copy(name, Entry.Copy.NOT_COVERED, null)));
        List<Note> notes =
            Note.read(tx, paths, errand.keepers()).values().stream().flatMap(List::stream).toList();
        copies.addAll(new Whereabouts(notes).unaided(visits.keySet()));
        ready.add(
            new Entry.Confirmed(errand.erasure(), Entries.now(), bounded(copies), errand.notes()));
      }
    }
    return ready;
  }

  private static List<Entry.Copy> bounded(List<Entry.Copy> copies) {
    if (copies.size() <= MAX_COPIES) {
      return copies;
    }
    String rest = (copies.size() - MAX_COPIES) + " more places";
    return Stream.concat(
            copies.stream().limit(MAX_COPIES),
            Stream.of(new Entry.Copy(rest, Entry.Copy.NOT_COVERED, null)))
        .toList();
  }

  private static void log(Tx tx, Pepper pepper, List<Entry.Confirmed> ready) throws SQLException {
    long first = Head.read(tx).requireLive().logSize();
    Set<Long> open = Errand.open(tx, ready.stream().map(Entry.Confirmed::erasure).toList());
    Ledger ledger = new Ledger(tx);
    ledger.load(ready.stream().flatMap(entry -> entry.notes().stream()).toList());
    Bundle.Builder entries = new Bundle.Builder();
    for (Entry.Confirmed entry : ready) {
      if (open.contains(entry.erasure())) {
        ledger.apply(first + entries.size(), entry, null);
        entries.add(entry);
      }
    }
    ledger.flush();
    Head.setResidue(tx, LogTable.append(tx, pepper, entries));
  }
}
