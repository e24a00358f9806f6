package dev.lethe.store.adapter;

import dev.lethe.store.db.Tx;
import java.util.Collection;
import java.util.List;

/** Cuts ids into as many as one statement takes. */
public final class Chunks {
  private static final int SIZE = 1000;

  private Chunks() {}

  public static <T> List<List<T>> of(Collection<T> values) {
    return Tx.slices(values, SIZE);
  }
}
