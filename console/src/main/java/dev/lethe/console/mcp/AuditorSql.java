package dev.lethe.console.mcp;

import dev.lethe.console.request.Problem;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Json;
import dev.lethe.store.db.Connector;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Runs other people's queries. What they can see is the database's to enforce, so they run on a
 * connection of their own, logged in as the auditor: a query can undo {@code SET ROLE}.
 */
final class AuditorSql {
  private static final int MAX_ROWS = 200;
  private static final int MAX_ROW_CHARACTERS = 2000;
  private static final int TIMEOUT_SECONDS = 5;

  private final Connector auditor;
  private final Semaphore turns = new Semaphore(2);

  AuditorSql(Connector auditor) {
    this.auditor = auditor;
  }

  Json.Fields run(String text) {
    String sql = text.strip().endsWith(";") ? text.substring(0, text.lastIndexOf(';')) : text;
    // The driver would split it there, and a second statement could end the read-only transaction.
    if (sql.contains(";")) {
      throw Problem.invalid("sql", "must be one query; write chr(59) for a semicolon in a string");
    }
    if (!turns.tryAcquire()) {
      throw new Problem(429, "busy", "two queries are running already");
    }
    try (Connection connection = auditor.connect()) {
      connection.setAutoCommit(false);
      confine(connection);
      return report(rows(connection, sql));
    } catch (SQLException e) {
      throw new LetheException("cannot use the database as the auditor: " + e.getMessage(), e);
    } finally {
      turns.release();
    }
  }

  private static void confine(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SET TRANSACTION READ ONLY");
      statement.execute("SET LOCAL statement_timeout = '" + TIMEOUT_SECONDS + "s'");
      try (ResultSet others =
          statement.executeQuery(
              "SELECT 1 FROM pg_catalog.pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER')"
                  + " AND rolname NOT IN (session_user, 'lethe_auditor')")) {
        if (others.next()) {
          throw new Problem(
              501, "no-auditor", "this server has no database user with the auditor's role alone");
        }
      }
    }
  }

  private static List<String> rows(Connection connection, String sql) {
    String bounded =
        "SELECT left(row_to_json(q)::TEXT, %d) FROM (%s\n) AS q LIMIT %d"
            .formatted(MAX_ROW_CHARACTERS + 1, sql, MAX_ROWS + 1);
    try (PreparedStatement alone = connection.prepareStatement(sql);
        PreparedStatement query = connection.prepareStatement(bounded)) {
      // Parses it without running it. What parses alone cannot break out of the parentheses.
      alone.getMetaData();
      List<String> rows = new ArrayList<>();
      try (ResultSet result = query.executeQuery()) {
        while (result.next()) {
          rows.add(result.getString(1));
        }
      }
      return rows;
    } catch (SQLException e) {
      // For the caller alone, since it may quote the query.
      throw new Problem(400, "sql-" + e.getSQLState(), String.valueOf(e.getMessage()));
    }
  }

  private static Json.Fields report(List<String> rows) {
    return out -> {
      out.writeArrayFieldStart("rows");
      for (String row : rows.subList(0, Math.min(MAX_ROWS, rows.size()))) {
        if (row.length() > MAX_ROW_CHARACTERS) {
          out.writeString(row + "... (cut short)");
        } else {
          out.writeRawValue(row);
        }
      }
      out.writeEndArray();
      out.writeBooleanField("more", rows.size() > MAX_ROWS);
    };
  }
}
