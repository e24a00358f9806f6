package dev.lethe.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Rig;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Place;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Seeded commands, and a plain model of what the job must make of them. */
final class Workload {
  private static final int SUBJECTS = 30;

  private record Expected(CompletableFuture<Result> answer, Outcome outcome, Long memories) {}

  private final Rig rig;
  private final Random random = new Random(17);
  private final Map<String, Map<String, String>> held = new TreeMap<>();
  private final Set<String> erased = new HashSet<>();
  private final List<Expected> sent = new ArrayList<>();

  Workload(Rig rig) {
    this.rig = rig;
  }

  /** Sends a mix of new writes, replacements, erasures and reopenings, without waiting. */
  Workload send(int commands) {
    for (int i = 0; i < commands; i++) {
      String subject = "person-" + random.nextInt(SUBJECTS);
      int dice = random.nextInt(100);
      if (dice < 6) {
        erase(subject);
      } else if (dice < (erased.contains(subject) ? 50 : 8)) {
        reopen(subject);
      } else {
        write(subject, "m" + random.nextInt(12));
      }
    }
    return this;
  }

  void write(String subject, String id) {
    String text = "version " + sent.size();
    boolean refused = erased.contains(subject);
    if (!refused) {
      memoriesOf(subject).put(id, text);
    }
    Command write = Command.write(subject, Memory.ofText(text)).withId(id);
    expect(write, refused ? Outcome.REFUSED : Outcome.STORED, null);
  }

  void erase(String subject) {
    if (erased.add(subject)) {
      expect(Command.erase(subject), Outcome.ERASED, (long) memoriesOf(subject).size());
      memoriesOf(subject).clear();
    } else {
      expect(Command.erase(subject), Outcome.ALREADY_ERASED, null);
    }
  }

  void reopen(String subject) {
    erased.remove(subject);
    expect(Command.reopen(subject), Outcome.APPLIED, null);
  }

  /** Waits for every answer, and compares the answers, the memories and the log with the model. */
  void check() {
    for (Expected expected : sent) {
      Result result = rig.answer(expected.answer());
      assertThat(result.outcome()).as("%s", result).isEqualTo(expected.outcome());
      assertThat(result.memories()).as("%s", result).isEqualTo(expected.memories());
    }
    held.forEach(
        (subject, memories) ->
            assertThat(rig.recall(subject).map(Workload::textsById))
                .as(subject)
                .isEqualTo(erased.contains(subject) ? Optional.empty() : Optional.of(memories)));
    List<Entry> log = rig.entries();
    assertLoggedOnce(log, Outcome.STORED, Entry.Stored.class, Entry.Stored::from);
    assertLoggedOnce(log, Outcome.REFUSED, Entry.Refused.class, Entry.Refused::from);
    assertLoggedOnce(log, Outcome.ERASED, Entry.Erased.class, Entry.Erased::from);
    assertLoggedOnce(log, Outcome.APPLIED, Entry.Reopened.class, Entry.Reopened::from);
  }

  /** Erases everyone, which puts every count in keyed state to the test. */
  void eraseAllAndCheck() {
    List.copyOf(held.keySet()).forEach(this::erase);
    check();
  }

  private <T extends Entry> void assertLoggedOnce(
      List<Entry> log, Outcome outcome, Class<T> type, Function<T, Place> from) {
    Comparator<Position> order =
        Comparator.comparingInt(Position::partition).thenComparingLong(Position::offset);
    List<Position> logged =
        log.stream()
            .filter(type::isInstance)
            .map(entry -> from.apply(type.cast(entry)).position(rig.topics()))
            .sorted(order)
            .toList();
    List<Position> answered =
        sent.stream()
            .filter(expected -> expected.outcome() == outcome)
            .map(expected -> expected.answer().join().position())
            .sorted(order)
            .toList();
    assertThat(logged).as("entries for %s", outcome).isEqualTo(answered);
  }

  private Map<String, String> memoriesOf(String subject) {
    return held.computeIfAbsent(subject, unused -> new HashMap<>());
  }

  private void expect(Command command, Outcome outcome, Long memories) {
    sent.add(new Expected(rig.client().sendInOrder(command), outcome, memories));
  }

  private static Map<String, String> textsById(List<Memory> memories) {
    return memories.stream().collect(Collectors.toMap(Memory::id, Memory::text));
  }
}
