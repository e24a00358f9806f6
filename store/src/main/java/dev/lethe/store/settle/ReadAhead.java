package dev.lethe.store.settle;

import dev.lethe.core.command.Command;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.store.subject.ClearSubjects;
import dev.lethe.store.subject.Deferral;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Ties;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Reads in a few rounds what a run of requests will ask for, so that a commit's statements do not
 * grow with each one. What they change for each other, such as by a link, is read on demand.
 */
final class ReadAhead {
  private final Docket docket;
  private final Orders orders;
  private final Ledger ledger;
  private final Ties ties;

  private final Set<Ref> commanded = new HashSet<>();
  private final Set<Ref> written = new HashSet<>();
  private final Set<Ref> holders = new HashSet<>();
  private final Set<Ref> keyed = new HashSet<>();
  private final Set<Ref> reopened = new HashSet<>();
  private final Set<Ref> lifted = new HashSet<>();
  private final Set<Ref> clear = new HashSet<>();
  private final Set<Expiries.Due> looks = new HashSet<>();
  private final IdentityHashMap<byte[], Ref> digests = new IdentityHashMap<>();
  private final Map<Ref, Decision.Count> tallies = new HashMap<>();
  private final Map<Scope, Set<Ref>> erased = new EnumMap<>(Scope.class);

  private ReadAhead(Docket docket, Orders orders) {
    this.docket = docket;
    this.orders = orders;
    this.ledger = docket.ledger;
    this.ties = ledger.ties();
  }

  static void run(Docket docket, Orders orders, List<Decision.Referred> referred)
      throws SQLException {
    ReadAhead ahead = new ReadAhead(docket, orders);
    referred.forEach(ahead::expect);
    ahead.forCommands();
    ahead.forWrites();
    ahead.forErasures();
    ClearSubjects.mark(docket.tx, ahead.clear);
  }

  private void expect(Decision.Referred referred) {
    Request request = referred.request();
    List<Ref> named = List.of(request.ref());
    byte[] digest = null;
    if (request instanceof Request.Write write) {
      named = write.subjects();
      holders.add(write.holder());
    } else if (request instanceof Request.Erase erase) {
      digest = erase.digest();
      erased(Scope.ALL).add(erase.ref());
      tallies.put(erase.ref(), referred.tally());
    } else if (request instanceof Request.Expire expire) {
      looks.add(new Expiries.Due(expire.ref(), expire.dueMs()));
    } else if (request instanceof Request.Other other) {
      Command command = other.command();
      named = command.subjects().stream().map(s -> docket.pepper.identify(s).ref()).toList();
      digest = orders.digest(command);
      expect(command, request.ref());
    }
    (request instanceof Request.Write ? written : commanded).addAll(named);
    if (digest != null) {
      digests.put(digest, request.ref());
    }
    if (request.origin().clear()) {
      clear.addAll(named);
    }
  }

  private void expect(Command command, Ref ref) {
    switch (command.type()) {
      case "erase" -> erased(Scope.PURPOSES).add(ref);
      case "forget" -> erased(Scope.MEMORY).add(ref);
      case "release", "unlink" -> lifted.add(ref);
      case "reopen" -> reopened.add(ref);
      case "lineage", "decision" -> keyed.add(ref);
      default -> {}
    }
  }

  private void forCommands() throws SQLException {
    ties.load(commanded, Ties.Kind.values());
    List<Ref> aliases = Person.of(ties, ties.of(commanded, Ties.Kind.ALIAS)).ids();
    ties.load(aliases, Ties.Kind.values());
    commanded.addAll(aliases);
    ledger.load(commanded);
    docket.notesOn(commanded);
    docket.loadLooks(looks);
    ledger.bars().load(reopened);
    ledger.requests().load(digests.keySet());
    Set<Ref> repeating = new HashSet<>();
    for (Map.Entry<byte[], Ref> command : digests.entrySet()) {
      ledger.requests().answer(command.getKey()).ifPresent(i -> repeating.add(command.getValue()));
    }
    ledger.deferrals().of(repeating);
    List<Ref> freed = circle(lifted);
    ties.load(freed, Ties.Kind.values());
    ledger.load(freed);
    for (Deferral deferral : ledger.deferrals().of(freed)) {
      erased(deferral.entry().scope()).add(deferral.entry().subject());
    }
  }

  private void forWrites() throws SQLException {
    written.addAll(holders);
    ledger.load(written);
    ledger.bars().load(written);
    ties.load(holders, Ties.Kind.MEMBER);
    keyed.addAll(holders);
    for (Ref subject : written) {
      if (!ledger.bars().of(subject).byTag().isEmpty()) {
        keyed.add(subject);
      }
    }
    docket.leaves.find(ledger.owners(keyed));
  }

  private void forErasures() throws SQLException {
    // Most whole erasures need nothing more.
    List<Ref> untallied = new ArrayList<>();
    for (Ref ref : erased(Scope.ALL)) {
      if (!ledger.lifecycle(ref).erased()
          && (!Erasing.isExact(ledger, ref, tallies.get(ref))
              || !ties.of(ref, Ties.Kind.ALIAS).isEmpty()
              || !ties.of(ref, Ties.Kind.GROUP).isEmpty())) {
        untallied.add(ref);
      }
    }
    List<Ref> expiring = looks.stream().map(Expiries.Due::ref).toList();
    // An expiry is held by a group's members, and any other erasure by all who share with them.
    Set<Ref> people = new HashSet<>(ties.of(expiring, Ties.Kind.MEMBER));
    Stream.of(expiring, untallied, erased(Scope.MEMORY), erased(Scope.PURPOSES))
        .forEach(people::addAll);
    ties.load(circle(people), Ties.Kind.HOLD, Ties.Kind.RESTRICTION);
    ledger.load(holdersOf(people));

    List<Ref> searched = new ArrayList<>(holdersOf(erased(Scope.MEMORY)));
    List<Ref> sifted = new ArrayList<>(holdersOf(erased(Scope.PURPOSES)));
    List<Ref> barred = Stream.concat(searched.stream(), sifted.stream()).toList();
    ledger.bars().load(barred);
    docket.leaves.find(ledger.owners(Stream.concat(barred.stream(), expiring.stream()).toList()));
    searched.addAll(holdersOf(untallied));
    sifted.addAll(expiring);
    docket.inventory.load(ledger.owners(searched), ledger.owners(sifted), docket.leaves);
  }

  /** Returns all ids of these people and of those whom they share with. */
  private List<Ref> circle(Collection<Ref> refs) throws SQLException {
    Person everyone = Person.of(ties, refs);
    return everyone.circle(everyone.groups());
  }

  /** Returns all that has a key with these people's memories. */
  private List<Ref> holdersOf(Collection<Ref> refs) throws SQLException {
    Person everyone = Person.of(ties, refs);
    return everyone.with(everyone.groups());
  }

  private Set<Ref> erased(Scope scope) {
    return erased.computeIfAbsent(scope, unused -> new HashSet<>());
  }
}
