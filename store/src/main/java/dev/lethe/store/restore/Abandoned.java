package dev.lethe.store.restore;

/**
 * The batches that an earlier restore went without: from where its backup ended to its own fence. A
 * newer backup still has them.
 */
record Abandoned(long fromFence, long fromBatch, long untilFence) {
  boolean contains(long fence, long batch) {
    return fence < untilFence && (fence > fromFence || (fence == fromFence && batch >= fromBatch));
  }
}
