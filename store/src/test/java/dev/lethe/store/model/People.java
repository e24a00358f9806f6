package dev.lethe.store.model;

import dev.lethe.core.command.Subject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Everyone's state, and what ties them together. */
final class People {
  /** An erasure's hold on later writes. {@code index} is its command's place in the log. */
  record Bar(boolean closed, long receivedMs, long sentMs, long index) {
    static final Bar NONE = new Bar(false, Long.MIN_VALUE, Long.MIN_VALUE, -1);

    Bar and(Bar next) {
      return new Bar(
          next.closed,
          Math.max(receivedMs, next.receivedMs),
          Math.max(sentMs, next.sentMs),
          next.index);
    }

    Bar opened() {
      return new Bar(false, receivedMs, sentMs, index);
    }

    boolean refuses(Input write) {
      Long timeMs = write.command().header().timeMs();
      return closed || write.sentMs() < sentMs || (timeMs != null && timeMs < receivedMs);
    }
  }

  /** One id. */
  static final class Member {
    final Set<Subject> aliases = new HashSet<>();
    final Set<String> holds = new HashSet<>();
    final Set<List<String>> requests = new HashSet<>();
    final Map<String, Bar> purposes = new HashMap<>();
    final Map<String, Bar> forgotten = new HashMap<>();
    final List<Input> lineage = new ArrayList<>();
    Bar erasure = Bar.NONE;
    boolean restricted;
  }

  final Map<Subject, Member> ids = new HashMap<>();
  final Map<Set<Subject>, Holding> holdings = new HashMap<>();

  Member id(Subject subject) {
    return ids.computeIfAbsent(subject, unused -> new Member());
  }

  Holding holding(Collection<Subject> people) {
    return holdings.computeIfAbsent(Set.copyOf(people), Holding::new);
  }

  /** Returns a subject and all that links lead to. */
  List<Subject> person(Subject subject) {
    List<Subject> person = new ArrayList<>(List.of(subject));
    for (int i = 0; i < person.size(); i++) {
      id(person.get(i)).aliases.stream().filter(id -> !person.contains(id)).forEach(person::add);
    }
    return person;
  }

  /** Returns a person's own holdings, and those that they share. */
  List<Holding> holdingsOf(Subject subject) {
    List<Subject> person = person(subject);
    person.forEach(id -> holding(List.of(id)));
    return holdings.values().stream().filter(h -> !Collections.disjoint(h.people, person)).toList();
  }

  boolean isHeld(Holding holding) {
    return anyId(holding, id -> !id.holds.isEmpty());
  }

  boolean isRestricted(Holding holding) {
    return anyId(holding, id -> id.restricted);
  }

  private boolean anyId(Holding holding, Predicate<Member> test) {
    return !holding.unshared
        && holding.people.stream().flatMap(s -> person(s).stream()).map(this::id).anyMatch(test);
  }
}
