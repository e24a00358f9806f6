package dev.lethe.store.model;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.model.People.Bar;
import dev.lethe.store.model.People.Member;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;

/** Decides commands one after another, as the manual says. */
final class Rules {
  /** An entry that the log owes. */
  record Owed(Class<? extends Entry> type, Subject subject, Input input, Holding.Toll toll) {}

  /**
   * An erasure of any scope.
   *
   * @param named for a forget, the holdings in which it found its memory's id
   */
  private record Wish(Subject subject, Input input, long index, List<Holding> named) {
    boolean forgets() {
      return input.command().type().equals("forget");
    }

    List<String> purposes() {
      return input.command() instanceof Command.Erase erase ? erase.purposes() : List.of();
    }
  }

  final Deque<Owed> owed = new ArrayDeque<>();
  private final People people;
  private final List<Wish> deferred = new ArrayList<>();
  private long restoredAt = -1;

  Rules(People people) {
    this.people = people;
  }

  void restored(long index) {
    restoredAt = index;
    people.holdings.values().forEach(Holding::restored);
  }

  /**
   * A restore can lose the key that a forgotten id was barred under; then {@code stored} decides.
   */
  void write(long index, Input input, boolean stored) {
    Memory memory = input.memory();
    boolean refused = false;
    for (Subject subject : input.command().subjects()) {
      Member id = people.id(subject);
      Bar forgotten = id.forgotten.getOrDefault(memory.id(), Bar.NONE);
      refused |=
          id.erasure.refuses(input)
              || id.purposes.getOrDefault(memory.purpose(), Bar.NONE).refuses(input)
              || (forgotten.refuses(input) && !(stored && forgotten.index() < restoredAt));
    }
    if (!refused) {
      Holding holding = people.holding(input.command().subjects());
      holding.versions.add(new Holding.Version(index, input));
      holding.unshared = false;
    }
    owe(refused ? Entry.Refused.class : Entry.Stored.class, input);
  }

  void command(long index, Input input) {
    Command command = input.command();
    Subject subject = command.header().subject();
    String name = command.header().id();
    List<String> request = Arrays.asList(command.type(), name);
    if (people.id(subject).requests.contains(request)) {
      owe(Entry.Repeated.class, input);
      return;
    }
    decide(index, input, subject, name);
    if (name != null
        && !command.type().equals("forget")
        && owed.getFirst().type != Entry.Refused.class) {
      people.id(subject).requests.add(request);
    }
    for (Wish wish : List.copyOf(deferred)) {
      if (!isHeld(wish)) {
        deferred.remove(wish);
        attempt(wish, input);
      }
    }
  }

  private void decide(long index, Input input, Subject subject, String name) {
    Member own = people.id(subject);
    List<Member> person = people.person(subject).stream().map(people::id).toList();
    switch (input.command().type()) {
      case "erase" -> attempt(new Wish(subject, input, index, List.of()), input);
      case "forget" -> {
        List<Holding> named =
            people.holdingsOf(subject).stream()
                .filter(holding -> holding.people.size() == 1 || holding.has(name))
                .toList();
        attempt(new Wish(subject, input, index, named), input);
      }
      case "reopen" ->
          change(
              true,
              Entry.Reopened.class,
              input,
              () -> {
                own.erasure = own.erasure.opened();
                own.purposes.replaceAll((purpose, bar) -> bar.opened());
              });
      case "hold" -> change(true, Entry.Held.class, input, () -> own.holds.add(name));
      case "release" ->
          change(
              person.stream().anyMatch(id -> id.holds.contains(name)),
              Entry.Released.class,
              input,
              () -> person.forEach(id -> id.holds.remove(name)));
      case "restrict" -> change(true, Entry.Restricted.class, input, () -> own.restricted = true);
      case "unrestrict" ->
          change(
              true,
              Entry.Unrestricted.class,
              input,
              () -> person.forEach(id -> id.restricted = false));
      case "lineage" ->
          change(!own.erasure.closed(), Entry.Traced.class, input, () -> own.lineage.add(input));
      case "decision" -> owe(own.erasure.closed() ? Entry.Refused.class : Entry.Ruled.class, input);
      case "export" -> owe(Entry.Exported.class, input);
      case "probe" -> owe(Entry.Probed.class, input);
      default -> link(index, input, subject, (Command.Link) input.command());
    }
  }

  private void link(long index, Input input, Subject subject, Command.Link link) {
    Member own = people.id(subject);
    Member other = people.id(link.alias());
    if (!link.joins()) {
      change(
          own.aliases.remove(link.alias()),
          Entry.Unlinked.class,
          input,
          () -> other.aliases.remove(subject));
    } else if (own.erasure.closed() && !own.holds.isEmpty()) {
      owe(Entry.Refused.class, input);
    } else if (own.erasure.closed()) {
      owe(Entry.Linked.class, input);
      attempt(new Wish(link.alias(), input, index, List.of()), input);
    } else {
      change(
          !other.erasure.closed(),
          Entry.Linked.class,
          input,
          () -> {
            own.aliases.add(link.alias());
            other.aliases.add(subject);
          });
    }
  }

  private void attempt(Wish wish, Input cause) {
    Holding.Toll toll = new Holding.Toll();
    Bar bar = new Bar(!wish.forgets(), wish.input.timeMs(), cause.sentMs(), wish.index);
    Member own = people.id(wish.subject);
    Class<? extends Entry> type = Entry.ErasedPart.class;
    if (own.erasure.closed()) {
      type = Entry.AlreadyErased.class;
      own.erasure = own.erasure.and(new Bar(true, bar.receivedMs(), bar.sentMs(), wish.index));
    } else if (isHeld(wish)) {
      type = Entry.Deferred.class;
      deferred.add(wish);
    } else if (wish.forgets()) {
      forget(wish, bar, toll);
    } else if (wish.purposes().isEmpty()) {
      type = Entry.Erased.class;
      erase(wish.subject, bar, toll);
    } else {
      for (String purpose : wish.purposes()) {
        people
            .holdingsOf(wish.subject)
            .forEach(h -> h.remove(v -> purpose.equals(v.input.memory().purpose()), toll));
        people
            .person(wish.subject)
            .forEach(s -> people.id(s).purposes.merge(purpose, bar, Bar::and));
      }
    }
    owed.add(new Owed(type, wish.subject, wish.input, toll));
  }

  private void erase(Subject subject, Bar bar, Holding.Toll toll) {
    for (Holding holding : people.holdingsOf(subject)) {
      holding.remove(version -> true, toll);
      people.holdings.remove(holding.people);
    }
    for (Subject one : people.person(subject)) {
      Member id = people.id(one);
      id.erasure = id.erasure.and(bar);
      id.restricted = false;
      id.aliases.clear();
      id.forgotten.clear();
      id.lineage.clear();
    }
  }

  private void forget(Wish wish, Bar bar, Holding.Toll toll) {
    String name = wish.input.command().header().id();
    // If a restore came between, a later write may be under a key that the forget never saw.
    boolean sure = wish.index > restoredAt;
    for (Holding holding : people.holdingsOf(wish.subject)) {
      boolean named = wish.named.contains(holding);
      Predicate<Holding.Version> doomed =
          v -> v.name().equals(name) && (named || v.fate == Holding.Fate.LOST);
      holding.remove(doomed.and(v -> sure || v.index < wish.index), toll);
      List<Holding.Version> unsure = holding.versions.stream().filter(doomed).toList();
      unsure.stream()
          .filter(version -> version.fate == Holding.Fate.KEPT)
          .forEach(version -> version.fate = Holding.Fate.DOUBTFUL);
      toll.most += unsure.isEmpty() ? 0 : 1;
      if (named && holding.people.size() == 1) {
        people.id(holding.people.iterator().next()).forgotten.merge(name, bar, Bar::and);
      }
    }
  }

  private boolean isHeld(Wish wish) {
    return people.holdingsOf(wish.subject).stream()
        .filter(h -> !wish.forgets() || h.people.size() == 1 || wish.named.contains(h))
        .anyMatch(people::isHeld);
  }

  private void change(boolean allowed, Class<? extends Entry> type, Input input, Runnable effect) {
    if (allowed) {
      effect.run();
    }
    owe(allowed ? type : Entry.Refused.class, input);
  }

  private void owe(Class<? extends Entry> type, Input input) {
    owed.add(new Owed(type, input.command().header().subject(), input, new Holding.Toll()));
  }
}
