package dev.lethe.store;

import dev.lethe.core.Wire;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;

/** A counter that only rises, kept in the database so that other threads and runs can read it. */
public enum Progress {
  /** The size of the last signed tree. The bucket is the authority; this may trail it. */
  ANCHORED,
  /** The log size up to which results are in Kafka. */
  REPORTED,
  /** The number of a rotation that should start without waiting for its interval. */
  ROTATION_WANTED;

  private final String key = Wire.of(this);

  public long read(Tx tx) throws SQLException {
    return tx.number("SELECT size FROM lethe.progress WHERE stage = ?", key);
  }

  public void raise(Tx tx, long value) throws SQLException {
    tx.update(
        """
        INSERT INTO lethe.progress AS p (stage, size) VALUES (?, ?)
        ON CONFLICT (stage) DO UPDATE SET size = greatest(p.size, excluded.size)""",
        key,
        value);
  }
}
