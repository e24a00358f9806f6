package dev.lethe.core.entry;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Result;
import dev.lethe.core.merkle.Framing;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * Log entries that are stored as one row, with the results that they give rise to.
 *
 * @param entries each behind a two-byte length, as in a tlog-tiles entry bundle
 * @param results packed the same way
 */
public record Bundle(UUID id, int size, byte[] entries, byte[] results) {
  /** Rows stay well under CockroachDB's advised limit of one megabyte. */
  private static final int FULL_BYTES = 512 * 1024;

  /** Splits {@link #entries} or {@link #results}. */
  public static List<byte[]> unpack(byte[] packed) {
    return Framing.read(packed, Integer.MAX_VALUE)
        .orElseThrow(() -> new IntegrityException("a bundle of log entries is cut short"));
  }

  /** Collects entries and results into as many bundles as they need. */
  public static final class Builder {
    private final List<Bundle> full = new ArrayList<>();
    private final ByteArrayOutputStream entries = new ByteArrayOutputStream();
    private final ByteArrayOutputStream results = new ByteArrayOutputStream();
    private int open;
    private int total;

    public void add(Entry entry) {
      add(Entries.encode(entry));
    }

    /** Adds an entry and its result, which stay in one bundle. */
    public void add(Entry entry, Result result) {
      add(entry);
      Framing.write(result.toJson(), results);
    }

    public void add(byte[] entry) {
      if (entries.size() + results.size() >= FULL_BYTES) {
        cut();
      }
      Framing.write(entry, entries);
      open++;
      total++;
    }

    /** Returns the number of entries added. */
    public int size() {
      return total;
    }

    public List<Bundle> build() {
      if (open > 0) {
        cut();
      }
      return List.copyOf(full);
    }

    private void cut() {
      full.add(new Bundle(UUID.randomUUID(), open, entries.toByteArray(), results.toByteArray()));
      entries.reset();
      results.reset();
      open = 0;
    }
  }
}
