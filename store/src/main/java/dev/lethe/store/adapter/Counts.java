package dev.lethe.store.adapter;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Numbers of records.
 *
 * @param byPlace by table or kind of record, in order of name and without zeros
 */
public record Counts(Map<String, Long> byPlace) {
  public static final Counts NONE = new Counts(Map.of());

  public Counts {
    SortedMap<String, Long> sorted = new TreeMap<>(byPlace);
    sorted.values().removeIf(count -> count == 0);
    byPlace = Collections.unmodifiableSortedMap(sorted);
  }

  public static Counts of(String place, long count) {
    return new Counts(Map.of(place, count));
  }

  public Counts plus(Counts other) {
    Map<String, Long> sum = new HashMap<>(byPlace);
    other.byPlace.forEach((place, count) -> sum.merge(place, count, Long::sum));
    return new Counts(sum);
  }

  public long total() {
    return byPlace.values().stream().mapToLong(Long::longValue).sum();
  }
}
