package dev.lethe.chaos.check;

import dev.lethe.chaos.workload.Sent;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Reason;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.model.Input;
import dev.lethe.store.model.Model;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Pairs the anchored log's entries with what was sent, and takes the model through them. */
final class Replay {
  /** The first entry that a record got. */
  record Answer(long index, Entry entry, Sent sent) {}

  final Model model;
  final Map<Sent.Spot, Answer> answers = new HashMap<>();

  private final Map<Sent.Spot, Sent> sent;
  private final List<Repair> repairs;
  private final Violations violations;
  private final SortedMap<Long, Entry> commit = new TreeMap<>();
  private final Map<Input, Sent> sources = new HashMap<>();
  private final Map<Object, Long> lastOffsets = new HashMap<>();
  private final Set<Long> writes = new HashSet<>();
  private final Set<Long> finals = new HashSet<>();
  private boolean rotated;

  Replay(Pepper pepper, Map<Sent.Spot, Sent> sent, List<Repair> repairs, Violations violations) {
    this.sent = sent;
    this.repairs = repairs;
    this.violations = violations;
    model = new Model(pepper, this::object);
  }

  void accept(byte[] bytes, long index) {
    Entry entry = Entries.decode(bytes);
    if (entry instanceof Entry.Committed closing) {
      // A commit that moves no offset is an expiry's, or a restore's with copies of earlier writes.
      model.commit(
          commit,
          (at, first) -> closing.next().isEmpty() ? Optional.empty() : match(closing, at, first));
      commit.clear();
    } else if (entry instanceof Entry.Final last) {
      violations.require(
          model.erasures.containsKey(last.erasure()) && finals.add(last.erasure()),
          Promise.HONEST_CERTIFICATES,
          "final entry " + index + " is for no erasure, or for one that has one");
    } else if (entry instanceof Entry.Lost lost) {
      lost.writes().forEach(r -> LongStream.rangeClosed(r[0], r[1]).forEach(i -> lose(i, index)));
    } else if (entry instanceof Entry.Restored) {
      model.restored(index);
    } else if (entry instanceof Entry.Rotated) {
      rotated = true;
    } else {
      commit.put(index, entry);
    }
  }

  Sent source(Input input) {
    return sources.get(input);
  }

  private void object(Model.Flaw flaw, String what) {
    switch (flaw) {
      case REVIVED -> violations.add(Promise.STAYS_ERASED, "revived: " + what);
      case LOST -> violations.add(Promise.NOTHING_LOST, "lost: " + what);
      case MISCOUNTED -> violations.add(Promise.HONEST_CERTIFICATES, what);
    }
  }

  private void lose(long write, long reportedAt) {
    Repair repair = repairs.stream().filter(r -> r.logSize() > reportedAt).findFirst().orElse(null);
    if (repair == null || write < repair.backedUp() || !writes.contains(write)) {
      violations.add(Promise.NOTHING_LOST, "entry " + write + " is reported lost without cause");
    } else {
      model.lose(write);
    }
  }

  /** Finds an entry's record, and returns its command if that was accepted. */
  private Optional<Input> match(Entry.Committed closing, long index, Entry entry) {
    Place place = Model.placeOf(entry).orElseThrow();
    Sent.Spot spot = new Sent.Spot(closing.topics().get(place.partition().lane()), place);
    Sent record = sent.get(spot);
    if (record == null) {
      violations.add(Promise.NOTHING_LOST, "entry " + index + " is for nothing that was sent");
    } else if (answers.putIfAbsent(spot, new Answer(index, entry, record)) != null) {
      violations.add(
          Promise.NOTHING_LOST,
          "doubled: %s has entries %d and %d".formatted(spot, answers.get(spot).index(), index));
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
      return Optional.of(admit(index, record));
    }
    return Optional.empty();
  }

  private Input admit(long index, Sent record) {
    Command command = record.command().orElseThrow();
    Place place = record.spot().place();
    if (command instanceof Command.Write) {
      writes.add(index);
    } else {
      Long before =
          lastOffsets.put(
              List.of(command.header().subject(), record.spot().topicId(), place.partition()),
              place.offset());
      violations.require(
          before == null || before < place.offset(),
          Promise.STAYS_ERASED,
          "entry " + index + " is out of its partition's order");
    }
    boolean redone = repairs.stream().anyMatch(repair -> repair.unsigned().contains(place));
    Input input = new Input(command, record.sentMs(), redone);
    sources.put(input, record);
    return input;
  }
}
