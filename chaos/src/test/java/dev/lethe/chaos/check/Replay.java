package dev.lethe.chaos.check;

import dev.lethe.chaos.workload.Sent;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Place;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Reads the anchored log against what was sent, and works out what must be readable. */
final class Replay {
  /** An erasure, with the generation that it destroyed. */
  record Erasure(Person person, long generation, Sent sent) {}

  /** The entry that a record got. */
  record Answer(long index, Entry entry, Sent sent) {}

  final Map<Subject, Person> people = new HashMap<>();
  final Map<Sent.Spot, Answer> answers = new HashMap<>();
  final SortedMap<Long, Erasure> erasures = new TreeMap<>();
  final Map<Long, Entry.Final> finals = new HashMap<>();

  private final Map<Sent.Spot, Sent> sent;
  private final List<Repair> repairs;
  private final Violations violations;
  private final SortedMap<Long, Entry> commit = new TreeMap<>();
  private final Map<Long, Person.Life> lifeOfWrite = new HashMap<>();
  private boolean rotated;

  Replay(Map<Sent.Spot, Sent> sent, List<Repair> repairs, Violations violations) {
    this.sent = sent;
    this.repairs = repairs;
    this.violations = violations;
  }

  void accept(byte[] bytes, long index) {
    Entry entry = Entries.decode(bytes);
    if (entry instanceof Entry.Committed closing) {
      close(closing);
    } else if (entry instanceof Entry.Final last) {
      violations.require(
          erasures.containsKey(last.erasure()) && finals.put(last.erasure(), last) == null,
          Promise.HONEST_CERTIFICATES,
          "final entry " + index + " is for no erasure, or for one that has one");
    } else if (entry instanceof Entry.Lost lost) {
      lost.writes().forEach(r -> LongStream.rangeClosed(r[0], r[1]).forEach(i -> lose(i, index)));
    } else if (entry instanceof Entry.Rotated) {
      rotated = true;
    } else if (placeOf(entry).isPresent()) {
      commit.put(index, entry);
    }
  }

  private void lose(long write, long reportedAt) {
    Repair repair = repairs.stream().filter(r -> r.logSize() > reportedAt).findFirst().orElse(null);
    Person.Life life = lifeOfWrite.get(write);
    if (repair == null || write < repair.backedUp() || life == null) {
      violations.add(Promise.NOTHING_LOST, "entry " + write + " is reported lost without cause");
    } else {
      life.writes.remove(write);
    }
  }

  /**
   * Within a commit, the log gives the order of erasures and reopenings, but not that of writes.
   */
  private void close(Entry.Committed closing) {
    // A commit that moves no offset is a restore's. Its entries are copies, which reading checks.
    List<Answer> all = closing.next().isEmpty() ? List.of() : match(closing);
    commit.clear();
    Map<Answer, Person.Life> destroyed = new HashMap<>();
    all.stream().filter(Replay::isChange).forEach(answer -> change(answer, destroyed));
    all.stream().filter(answer -> !isChange(answer)).forEach(this::write);
    destroyed.forEach(this::count);
    all.forEach(answer -> person(answer).endCommit());
  }

  private void count(Answer answer, Person.Life life) {
    Entry.Erased erasure = (Entry.Erased) answer.entry();
    int held = life.memories().size();
    // An erasure that is carried out again cannot count what its first run destroyed.
    boolean redone = repairs.stream().anyMatch(r -> r.unsigned().contains(erasure.from()));
    violations.require(
        redone ? erasure.memories() <= held : erasure.memories() == held,
        Promise.HONEST_CERTIFICATES,
        "erasure %d counts %d memories of %d".formatted(answer.index(), erasure.memories(), held));
  }

  /** Pairs entries with records, and returns those of the commands that were accepted. */
  private List<Answer> match(Entry.Committed closing) {
    List<Answer> accepted = new ArrayList<>();
    commit.forEach(
        (index, entry) -> {
          Place place = placeOf(entry).orElseThrow();
          Sent.Spot spot = new Sent.Spot(closing.topics().get(place.partition().lane()), place);
          Sent record = sent.get(spot);
          Answer answer = new Answer(index, entry, record);
          if (record == null) {
            violations.add(
                Promise.NOTHING_LOST, "entry " + index + " is for nothing that was sent");
          } else if (answers.putIfAbsent(spot, answer) != null) {
            violations.add(
                Promise.NOTHING_LOST,
                "doubled: %s has entries %d and %d"
                    .formatted(spot, answers.get(spot).index(), index));
          } else if (entry instanceof Entry.Rejected rejected) {
            boolean late =
                rotated && record.sealed() && rejected.code().equals(Reason.INGEST_KEY_DESTROYED);
            violations.require(
                late || record.command().isEmpty(),
                Promise.NOTHING_LOST,
                "entry " + index + " rejects a good command as " + rejected.code());
          } else if (record.command().isEmpty()) {
            violations.add(Promise.NOTHING_LOST, "entry " + index + " accepts bad input");
          } else {
            accepted.add(answer);
          }
        });
    return accepted;
  }

  private void change(Answer answer, Map<Answer, Person.Life> destroyed) {
    Person person = person(answer);
    Command command = answer.sent().command().orElseThrow();
    Sent.Spot spot = answer.sent().spot();
    Long before =
        person.lastOffsets.put(
            List.of(spot.topicId(), spot.place().partition()), spot.place().offset());
    violations.require(
        before == null || before < spot.place().offset(),
        Promise.STAYS_ERASED,
        "entry " + answer.index() + " is out of its partition's order");

    String id = command.header().id();
    Class<? extends Entry> expected;
    if (id != null && !person.requestIds.add(List.of(command.type(), id))) {
      expected = Entry.Repeated.class;
    } else if (command instanceof Command.Order) {
      expected = Entry.Reopened.class;
      person.reopen();
    } else if (answer.entry() instanceof Entry.Erased erased && !person.erased) {
      expected = Entry.Erased.class;
      erasures.put(answer.index(), new Erasure(person, person.generation, answer.sent()));
      destroyed.put(answer, person.life());
      person.erase(erased.generation(), answer.sent().sentMs());
    } else {
      expected = person.erased ? Entry.AlreadyErased.class : Entry.Erased.class;
      person.erase(person.generation, answer.sent().sentMs());
    }
    violations.require(
        expected.isInstance(answer.entry()),
        Promise.STAYS_ERASED,
        "entry " + answer.index() + " should be " + expected.getSimpleName());
  }

  private void write(Answer answer) {
    Person person = person(answer);
    long sentMs = answer.sent().sentMs();
    if (answer.entry() instanceof Entry.Stored stored) {
      Person.Life life = person.life(stored.generation());
      violations.require(
          person.openInCommit.contains(stored.generation()) && sentMs > life.afterMs,
          Promise.STAYS_ERASED,
          "revived: entry " + answer.index() + " stores a write that an erasure forbids");
      life.writes.put(answer.index(), answer.sent());
      lifeOfWrite.put(answer.index(), life);
    } else {
      violations.require(
          answer.entry() instanceof Entry.Refused
              && (person.erasedInCommit || sentMs < person.lastErasureMs),
          Promise.NOTHING_LOST,
          "entry " + answer.index() + " turns down a write that nothing forbids");
    }
  }

  private Person person(Answer answer) {
    return people.computeIfAbsent(
        answer.sent().command().orElseThrow().header().subject(), Person::new);
  }

  private static boolean isChange(Answer answer) {
    return !(answer.sent().command().orElseThrow() instanceof Command.Write);
  }

  private static Optional<Place> placeOf(Entry entry) {
    if (entry instanceof Entry.Stored e) {
      return Optional.of(e.from());
    } else if (entry instanceof Entry.Refused e) {
      return Optional.of(e.from());
    } else if (entry instanceof Entry.Rejected e) {
      return Optional.of(e.from());
    } else if (entry instanceof Entry.Erased e) {
      return Optional.of(e.from());
    } else if (entry instanceof Entry.AlreadyErased e) {
      return Optional.of(e.from());
    } else if (entry instanceof Entry.Reopened e) {
      return Optional.of(e.from());
    }
    return entry instanceof Entry.Repeated e ? Optional.of(e.from()) : Optional.empty();
  }
}
