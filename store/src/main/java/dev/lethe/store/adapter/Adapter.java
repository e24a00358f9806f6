package dev.lethe.store.adapter;

/**
 * Deletes a person's records from one other store.
 *
 * <p>Calls may come from several threads at once. A call that cannot be sure throws: zero goes into
 * a certificate. {@link Stores} adds the time limit, the tenant rule and the removal of ids from
 * failures, so an implementation needs none of them, but should give up when it is interrupted.
 */
public interface Adapter extends AutoCloseable {
  /** Counts what {@link #erase} would remove, and changes nothing. */
  Counts preview(Target target);

  /**
   * Removes the person's records, and returns what this call removed.
   *
   * <p>It may be cut off anywhere and called again, so a record must go before whatever it is found
   * by.
   */
  Counts erase(Target target);

  /** Asks the store afresh, and counts what is left. */
  default Counts confirm(Target target) {
    return preview(target);
  }

  /** Throws unless the store answers and has the configured layout. */
  void health();

  /** Says whether this adapter leaves alone the records of tenants other than the target's. */
  default boolean separatesTenants() {
    return false;
  }

  @Override
  default void close() {}
}
