package dev.lethe.console.request;

import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Ref;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sorts subjects into circles, so that a command in one circle cannot affect another. */
final class Circles {
  /** Subjects whom something ties together, and what has been sent about them. */
  static final class Circle {
    /** The kinds of command that may be unanswered. */
    final Set<String> kinds = new HashSet<>(2);

    /** Whether a command waits for those answers, and with it all later ones. */
    boolean waiting;

    /** Whose command was sent last, if that is known, and the latest time that it can have. */
    @Nullable Subject lastSender;

    long lastSentMs;

    private final List<Ref> members = new ArrayList<>(1);

    boolean hasSeveral() {
      return members.size() > 1;
    }
  }

  private final Map<Ref, Circle> byMember = new HashMap<>();
  private boolean merged;

  /** Returns the one circle that has all of these from now on. */
  Circle join(Collection<Ref> refs) {
    return refs.stream().map(this::of).reduce(this::merge).orElseThrow();
  }

  boolean anyHasSeveral() {
    return merged;
  }

  int subjects() {
    return byMember.size();
  }

  private Circle of(Ref ref) {
    return byMember.computeIfAbsent(
        ref,
        unused -> {
          Circle alone = new Circle();
          alone.members.add(ref);
          return alone;
        });
  }

  private Circle merge(Circle one, Circle other) {
    if (one.equals(other)) {
      return one;
    }
    if (one.members.size() < other.members.size()) {
      return merge(other, one);
    }
    merged = true;
    one.members.addAll(other.members);
    other.members.forEach(ref -> byMember.put(ref, one));
    one.kinds.addAll(other.kinds);
    one.waiting |= other.waiting;
    one.lastSender = null;
    one.lastSentMs = Math.max(one.lastSentMs, other.lastSentMs);
    return one;
  }
}
