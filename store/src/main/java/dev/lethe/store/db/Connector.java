package dev.lethe.store.db;

import java.sql.Connection;
import java.sql.SQLException;

/** Where connections come from. */
public interface Connector {
  /** Opens a connection. A {@link Database} holds one at a time, and closes it. */
  Connection connect() throws SQLException;
}
