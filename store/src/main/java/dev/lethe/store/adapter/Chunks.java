package dev.lethe.store.adapter;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Cuts ids into as many as one statement takes. */
public final class Chunks {
  private static final int SIZE = 1000;

  private Chunks() {}

  public static <T> List<List<T>> of(Collection<T> values) {
    List<T> all = List.copyOf(values);
    List<List<T>> chunks = new ArrayList<>();
    for (int from = 0; from < all.size(); from += SIZE) {
      chunks.add(all.subList(from, Math.min(all.size(), from + SIZE)));
    }
    return chunks;
  }
}
