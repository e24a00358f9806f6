package dev.lethe.store.model;

import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;

/** The memories about one set of people, between two erasures. */
final class Holding {
  /** A restore leaves some writes in doubt, since the log does not say what its backup had. */
  enum Fate {
    KEPT,
    DOUBTFUL,
    LOST
  }

  /** One write. */
  static final class Version {
    final long index;
    final Input input;
    Fate fate = Fate.KEPT;

    Version(long index, Input input) {
      this.index = index;
      this.input = input;
    }

    Object name() {
      return Objects.requireNonNullElse(input.memory().id(), index);
    }
  }

  /** What was destroyed, and the bounds on how many memories that made. */
  static final class Toll {
    final List<Input> writes = new ArrayList<>();
    long least;
    long most;
  }

  final Set<Subject> people;
  final List<Version> versions = new ArrayList<>();
  private final List<Version> expired = new ArrayList<>();
  private boolean pruned;

  /** Whether the log has said that it is empty, and nothing was written since. */
  boolean unshared;

  Holding(Set<Subject> people) {
    this.people = people;
  }

  boolean has(String id) {
    return versions.stream().anyMatch(v -> v.fate != Fate.LOST && v.name().equals(id));
  }

  /** All versions of a memory must have the same purpose, and one that expires has no id. */
  void remove(Predicate<Version> doomed, Toll toll) {
    pruned = true;
    List<Version> gone = versions.stream().filter(doomed).toList();
    versions.removeAll(gone);
    gone.forEach(version -> toll.writes.add(version.input));
    toll.least += memories(gone, fate -> fate == Fate.KEPT);
    toll.most += memories(gone, fate -> fate != Fate.LOST);
  }

  void expire(Toll toll) {
    versions.stream().filter(version -> version.input.isLapsed()).forEach(expired::add);
    remove(version -> version.input.isLapsed(), toll);
  }

  /** The versions that a lost one had replaced may have gone with an earlier key. */
  void lose(long index) {
    for (Version lost : versions.stream().filter(version -> version.index == index).toList()) {
      lost.fate = Fate.LOST;
      versions.stream()
          .filter(v -> pruned && v.fate == Fate.KEPT && v.name().equals(lost.name()))
          .filter(v -> v.input.timeMs() < lost.input.timeMs())
          .forEach(v -> v.fate = Fate.DOUBTFUL);
    }
  }

  /**
   * Goes back to a backup. What it does not have in doubt or lost, its restore must account for.
   *
   * @param severs whether that can lose the backup's own rows, whose earlier versions may be swept
   */
  void rewind(Map<Long, Fate> backup, boolean severs) {
    pruned |= severs;
    for (Version version : versions) {
      Fate then = backup.getOrDefault(version.index, Fate.KEPT);
      version.fate = then == Fate.KEPT && version.fate == Fate.DOUBTFUL ? Fate.DOUBTFUL : then;
    }
    versions.stream().filter(v -> v.fate == Fate.LOST).toList().forEach(v -> lose(v.index));
  }

  /** A backup can hold memories that have expired since. They are not read, and expire again. */
  void restored() {
    versions.addAll(expired);
    expired.clear();
    versions.stream()
        .filter(version -> version.input.isLapsed() && version.fate == Fate.KEPT)
        .forEach(version -> version.fate = Fate.DOUBTFUL);
  }

  /** Returns each memory's latest version. One in doubt counts if it is among {@code read}. */
  Collection<Input> latest(List<Memory> read) {
    Map<Object, Input> latest = new HashMap<>();
    versions.stream()
        .filter(
            v -> v.fate == Fate.KEPT || (v.fate != Fate.LOST && read.contains(v.input.memory())))
        .filter(v -> !v.input.isLapsed())
        .sorted(Comparator.comparingLong(v -> v.input.timeMs()))
        .forEach(v -> latest.put(v.name(), v.input));
    return latest.values();
  }

  private static long memories(List<Version> versions, Predicate<Fate> counts) {
    return versions.stream().filter(v -> counts.test(v.fate)).map(Version::name).distinct().count();
  }
}
