package dev.lethe.operators.subject;

import java.util.Arrays;
import java.util.UUID;
import org.apache.flink.api.common.state.ListState;

/**
 * One subject's memories, as 64 bits of each one's keyed digest. It gives an erasure its count
 * without a look at what is erased.
 *
 * <p>A write only appends, on the heap. Digests go to keyed state in packs, and repeats are taken
 * out whenever the number has doubled. So a write costs no lookup, and adding one twice is
 * harmless. Methods that take {@code packs} need the operator's current key to be this subject.
 */
final class Tally {
  private static final int PACK = 256;
  private static final long FIRST_COMPACTION = 2;

  private long[] recent = {};
  private int recentCount;
  private long stored;
  private long compactAt;
  private boolean foundRepeats;

  Tally() {
    this(0, FIRST_COMPACTION);
  }

  Tally(long stored, long compactAt) {
    this.stored = stored;
    this.compactAt = compactAt;
  }

  long stored() {
    return stored;
  }

  long compactAt() {
    return compactAt;
  }

  /** Adds a digest, and returns whether {@link #tidy} is due. */
  boolean add(UUID digest) {
    if (recentCount == recent.length) {
      recent = Arrays.copyOf(recent, Math.max(2, 2 * recentCount));
    }
    recent[recentCount++] = digest.getMostSignificantBits();
    return recentCount >= PACK || stored + recentCount >= compactAt;
  }

  /** Takes out repeats or stores a full pack, as due. Returns whether keyed state has changed. */
  boolean tidy(ListState<long[]> packs) throws Exception {
    boolean compacts = stored + recentCount >= compactAt;
    if (compacts) {
      boolean small = stored == 0;
      takeDistinct(packs);
      if (small && recentCount < PACK) {
        return false;
      }
    }
    store(packs);
    return true;
  }

  /** Moves what is on the heap to keyed state. */
  void store(ListState<long[]> packs) throws Exception {
    if (recentCount > 0) {
      packs.add(Arrays.copyOf(recent, recentCount));
      stored += recentCount;
      recent = new long[0];
      recentCount = 0;
    }
  }

  /** Takes all digests out of keyed state, drops the repeats, and returns how many are left. */
  int takeDistinct(ListState<long[]> packs) throws Exception {
    if (stored > 0) {
      recent = Arrays.copyOf(recent, Math.toIntExact(recentCount + stored));
      for (long[] pack : packs.get()) {
        System.arraycopy(pack, 0, recent, recentCount, pack.length);
        recentCount += pack.length;
      }
      packs.clear();
      stored = 0;
    }
    Arrays.sort(recent, 0, recentCount);
    int distinct = 0;
    for (int i = 0; i < recentCount; i++) {
      if (distinct == 0 || recent[i] != recent[distinct - 1]) {
        recent[distinct++] = recent[i];
      }
    }
    foundRepeats |= distinct < recentCount;
    recentCount = distinct;
    compactAt = Math.max(FIRST_COMPACTION, 2L * distinct);
    return distinct;
  }

  /** Says, once, that some memory has turned out to have more than one version. */
  boolean takeFoundRepeats() {
    boolean found = foundRepeats;
    foundRepeats = false;
    return found;
  }
}
