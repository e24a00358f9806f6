package dev.lethe.cli.importing;

import dev.lethe.core.LetheException;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.db.Tx;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Locale;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** The database that holds the table. */
public final class Source implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String url;
  private final Properties settings = new Properties();
  private final Properties parsed;

  /** Takes a JDBC URL of PostgreSQL's driver. */
  public Source(String url, @Nullable String user, @Nullable String password) {
    // Asked first, since the driver logs a URL that it cannot parse.
    boolean secret = url.contains("@") || url.toLowerCase(Locale.ROOT).contains("password=");
    Properties parts = secret ? null : Driver.parseURL(url, null);
    if (parts == null) {
      throw new LetheException(
          "--from takes jdbc:postgresql://HOST/DATABASE, with any password in --from-password-file");
    }
    this.url = url;
    this.parsed = parts;
    settings.setProperty("ApplicationName", "lethe import");
    // Binary results, so that vectors arrive as their bits and not as digits.
    settings.setProperty("prepareThreshold", "-1");
    // The detail of a server's error can quote a row.
    settings.setProperty("logServerErrorDetail", "false");
    if (user != null) {
      settings.setProperty("user", user);
    }
    if (password != null) {
      settings.setProperty("password", password);
    }
  }

  String database() {
    return parsed.getProperty("PGDBNAME");
  }

  /** Tells this database from others, as far as its URL does. */
  String address() {
    return parsed.getProperty("PGHOST") + ":" + parsed.getProperty("PGPORT") + "/" + database();
  }

  /** Runs queries on a connection of their own, since hours can pass between two calls. */
  <T> T query(Database.Work<T> work) {
    try (Connection connection = connect()) {
      return work.run(new Tx(connection, Dialect.POSTGRESQL));
    } catch (SQLException e) {
      throw new LetheException("cannot read the source: " + e.getMessage(), e);
    }
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(url, settings);
  }
}
