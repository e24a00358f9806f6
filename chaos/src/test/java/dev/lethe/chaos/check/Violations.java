package dev.lethe.chaos.check;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** The ways in which each promise was found broken. */
public final class Violations {
  private final Map<Promise, List<String>> found = new EnumMap<>(Promise.class);

  public List<String> of(Promise promise) {
    return found.getOrDefault(promise, List.of());
  }

  void add(Promise promise, String what) {
    found.computeIfAbsent(promise, unused -> new ArrayList<>()).add(what);
  }

  void require(boolean holds, Promise promise, String otherwise) {
    if (!holds) {
      add(promise, otherwise);
    }
  }
}
