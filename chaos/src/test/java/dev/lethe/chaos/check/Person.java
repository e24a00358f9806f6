package dev.lethe.chaos.check;

import dev.lethe.chaos.workload.Sent;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** What must be true of one subject. The rules are the contract's; no code is the job's. */
final class Person {
  /** The time between two erasures. */
  static final class Life {
    /** By log index. */
    final SortedMap<Long, Sent> writes = new TreeMap<>();

    /** Writes up to this time came before the erasure that ended the last life. */
    final long afterMs;

    Life(long afterMs) {
      this.afterMs = afterMs;
    }

    /** Returns the memories, oldest first: each write, unless a later one has its id. */
    List<Memory> memories() {
      Map<Object, Memory> latest = new LinkedHashMap<>();
      writes.values().stream()
          .sorted(Comparator.comparingLong(Sent::sentMs))
          .forEach(
              sent -> {
                Memory memory = ((Command.Write) sent.command().orElseThrow()).memory();
                Object key = memory.id() == null ? sent : memory.id();
                latest.remove(key);
                latest.put(key, memory);
              });
      return List.copyOf(latest.values());
    }
  }

  final Subject subject;
  final Map<Long, Life> lives = new HashMap<>(Map.of(0L, new Life(Long.MIN_VALUE)));
  final Set<List<String>> requestIds = new HashSet<>();
  final Map<Object, Long> lastOffsets = new HashMap<>();
  long generation;
  boolean erased;
  long lastErasureMs = Long.MIN_VALUE;

  /** The generations that took writes at some moment of the commit being read. */
  final Set<Long> openInCommit = new HashSet<>(Set.of(0L));

  boolean erasedInCommit;

  Person(Subject subject) {
    this.subject = subject;
  }

  Life life() {
    return life(generation);
  }

  Life life(long number) {
    return lives.computeIfAbsent(number, unused -> new Life(lastErasureMs));
  }

  void erase(long nextGeneration, long sentMs) {
    erased = true;
    erasedInCommit = true;
    lastErasureMs = Math.max(lastErasureMs, sentMs);
    generation = nextGeneration;
    life();
  }

  void reopen() {
    erased = false;
    openInCommit.add(generation);
  }

  void endCommit() {
    erasedInCommit = erased;
    openInCommit.clear();
    if (!erased) {
      openInCommit.add(generation);
    }
  }
}
