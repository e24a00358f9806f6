package dev.lethe.store.finality;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.IntegrityException;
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
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends the errands that every other store has confirmed, and shreds the notes that they needed. */
final class Confirmations {
  private static final Logger LOG = LoggerFactory.getLogger(Confirmations.class);
  private static final int PAGE = 500;

  /** Keeps a final entry, which adds the imports' sources, within the size limit of an entry. */
  private static final int MAX_COPIES = 150;

  /** No store can have this name. */
  static final Entry.Copy LOST = Entry.Copy.notCovered("places in lost notes");

  private final Store store;
  private final Set<Long> damaged = new HashSet<>();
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
    Pepper pepper = store.pepper();
    List<Entry.Confirmed> ready =
        store.keyring().read((tx, paths) -> ready(tx, paths, pepper, page));
    if (!ready.isEmpty()) {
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

  private List<Entry.Confirmed> ready(Tx tx, Paths paths, Pepper pepper, List<Errand> page)
      throws SQLException {
    Set<String> stores = store.backends().storeNames();
    Map<Long, Map<String, Visit>> all = Visit.read(tx, page.stream().map(Errand::erasure).toList());
    List<Entry.Confirmed> ready = new ArrayList<>();
    for (Errand errand : page) {
      Map<String, Visit> visits = requireNonNull(all.get(errand.erasure()));
      if (stores.stream().allMatch(name -> visits.containsKey(name) && visits.get(name).isDone())) {
        try {
          List<Entry.Copy> copies = copies(visits, Leads.read(tx, paths, pepper, errand));
          ready.add(new Entry.Confirmed(errand.erasure(), Entries.now(), copies, errand.notes()));
        } catch (IntegrityException e) {
          // It stays open, and holds up neither the others nor the rotations.
          if (damaged.add(errand.erasure())) {
            LOG.error("Erasure {} cannot be confirmed: {}", errand.erasure(), Leads.DAMAGED);
          }
        }
      }
    }
    return ready;
  }

  private static List<Entry.Copy> copies(Map<String, Visit> visits, Leads leads) {
    List<Entry.Copy> copies = new ArrayList<>();
    // A store that was taken out of the configuration before it confirmed is named too.
    visits.forEach(
        (name, visit) ->
            copies.add(
                visit.state().equals(Entry.Copy.DELETED)
                    ? new Entry.Copy(name, visit.state(), visit.found())
                    : Entry.Copy.notCovered(name)));
    if (!leads.complete()) {
      copies.add(LOST);
    }
    copies.addAll(leads.known().unaided(visits.keySet()));
    return bounded(copies);
  }

  static List<Entry.Copy> bounded(List<Entry.Copy> copies) {
    if (copies.size() <= MAX_COPIES) {
      return copies;
    }
    String rest = (copies.size() - MAX_COPIES) + " more places";
    return Stream.concat(copies.stream().limit(MAX_COPIES), Stream.of(Entry.Copy.notCovered(rest)))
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
