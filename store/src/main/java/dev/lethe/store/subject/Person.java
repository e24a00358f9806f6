package dev.lethe.store.subject;

import dev.lethe.core.subject.Ref;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;

/** A subject together with every id that links lead to from theirs. */
public final class Person {
  private final Ties ties;
  private final List<Ref> ids;

  /** Takes a person's ids as a log entry gives them. */
  public Person(Ties ties, List<Ref> ids) {
    this.ties = ties;
    this.ids = ids;
  }

  public static Person of(Ties ties, Ref ref) throws SQLException {
    List<Ref> alone = List.of(ref);
    return ties.of(ref, Ties.Kind.ALIAS).isEmpty() ? new Person(ties, alone) : of(ties, alone);
  }

  /** Takes several people as one, to learn what all of them reach. */
  public static Person of(Ties ties, Collection<Ref> refs) throws SQLException {
    return new Person(ties, withAliases(ties, refs));
  }

  /** Returns all of the person's ids, first the one that was asked for. */
  public List<Ref> ids() {
    return ids;
  }

  public List<Ref> aliases() {
    return ids.subList(1, ids.size());
  }

  /** Returns the person's ids and these groups: all that have a key. */
  public List<Ref> with(Collection<Ref> groups) {
    return groups.isEmpty() ? ids : Stream.concat(ids.stream(), groups.stream()).toList();
  }

  /** Returns the groups that the person shares memories in. */
  public Set<Ref> groups() throws SQLException {
    return ties.of(ids, Ties.Kind.GROUP);
  }

  /** Returns the person's ids, and all ids of the people in these groups. */
  public List<Ref> circle(Collection<Ref> groups) throws SQLException {
    if (groups.isEmpty()) {
      return ids;
    }
    Set<Ref> people = new LinkedHashSet<>(ids);
    people.addAll(ties.of(groups, Ties.Kind.MEMBER));
    return withAliases(ties, people);
  }

  /** Returns the log indexes of the holds that protect the person's memories and these groups'. */
  public SortedSet<Long> holds(Collection<Ref> groups) throws SQLException {
    List<Ref> circle = circle(groups);
    ties.load(circle, Ties.Kind.HOLD);
    SortedSet<Long> holds = new TreeSet<>();
    for (Ref ref : circle) {
      holds.addAll(ties.of(ref, Ties.Kind.HOLD).values());
    }
    return holds;
  }

  /** Says whether the person, or anyone in these groups, has had their data restricted. */
  public boolean isRestricted(Collection<Ref> groups) throws SQLException {
    return !ties.of(circle(groups), Ties.Kind.RESTRICTION).isEmpty();
  }

  /** Returns the groups in which nobody is restricted. */
  public List<Ref> openGroups() throws SQLException {
    Set<Ref> groups = groups();
    boolean anyRestricted = isRestricted(groups);
    List<Ref> open = new ArrayList<>();
    for (Ref group : groups) {
      if (!anyRestricted || !isRestricted(List.of(group))) {
        open.add(group);
      }
    }
    return open;
  }

  /** Returns those of the person's ids that have the given tie. */
  public List<Ref> idsWith(Ties.Kind kind, Ref other) throws SQLException {
    List<Ref> found = new ArrayList<>();
    ties.load(ids, kind);
    for (Ref id : ids) {
      if (ties.of(id, kind).containsKey(other)) {
        found.add(id);
      }
    }
    return found;
  }

  private static List<Ref> withAliases(Ties ties, Collection<Ref> start) throws SQLException {
    Set<Ref> all = new LinkedHashSet<>(start);
    for (Collection<Ref> level = start; !level.isEmpty(); ) {
      level = ties.of(level, Ties.Kind.ALIAS).stream().filter(all::add).toList();
    }
    return List.copyOf(all);
  }
}
