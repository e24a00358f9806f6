package dev.lethe.cli.doctor;

import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.DatabaseException;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.db.Rights;
import dev.lethe.store.db.Role;
import dev.lethe.store.db.Schema;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.List;

/** The database's connection, durability, schema and rights. */
final class DatabaseChecks {
  private final Store store;

  DatabaseChecks(Store store) {
    this.store = store;
  }

  void connection(Check check) throws SQLException {
    // Once and directly, since a transaction would be retried for half a minute.
    store.backends().connect().close();
    if (store.db().get(Tx::dialect) != Dialect.POSTGRESQL) {
      return;
    }
    for (String setting : List.of("fsync", "synchronous_commit")) {
      if (text("SELECT current_setting(?)", setting).equals("off")) {
        check.warning(
            setting + " is off, so a crash can lose commits that Lethe has reported",
            "set " + setting + " = on");
      }
    }
  }

  void schema(Check check) {
    try {
      List<String> missing = store.db().get(Schema::missing);
      if (!missing.isEmpty()) {
        check.problem(
            "the migrations " + String.join(", ", missing) + " are not applied",
            "run `lethe migrate` as the database's owner");
      }
    } catch (DatabaseException e) {
      if (!e.isDenied()) {
        throw e;
      }
      check.problem("the user may not read Lethe's tables", "GRANT lethe_job TO " + user());
    }
  }

  void head(Check check) {
    if (store.db().get(Head::find).isEmpty()) {
      check.problem(
          "the tables are empty",
          "run `lethe migrate` for a new installation, or `lethe restore` for one that lost its database");
    }
  }

  void rights(Check check) {
    Database db = store.db();
    for (Rights.Deviation wrong : db.get(Rights::deviations)) {
      check.problem(
          describe(wrong.role().sqlName(), wrong),
          "run `lethe migrate` as the owner, or " + wrong.remedy());
    }
    for (String table : db.get(Rights::unconfined)) {
      check.problem(
          "agents can read every row of lethe." + table,
          "enable row-level security on it, with the policies in the migration V3__access.sql");
    }
    String user = user();
    if (db.get(Role.OWNER::isHeld)) {
      check.warning(
          user + " has the owner's rights, and so can rewrite the log",
          "run the job as a user who is a member of lethe_job alone");
    } else if (db.get(Role.AGENT::isHeld)) {
      check.problem(
          user + " is an agent, and so sees at most one subject's keys",
          "REVOKE lethe_agent FROM " + user);
    } else if (!db.get(Role.JOB::isHeld)) {
      check.problem(user + " cannot run the job", "GRANT lethe_job TO " + user);
    } else if (check.passed()) {
      for (Rights.Deviation extra : db.get(tx -> Rights.onRelations(tx, Role.JOB, user))) {
        check.problem(
            describe(user, extra),
            "REVOKE %s ON %s FROM %s, or from the role that gives it"
                .formatted(extra.privilege(), extra.object(), user));
      }
    }
  }

  private static String describe(String holder, Rights.Deviation wrong) {
    return "%s %s %s on %s"
        .formatted(holder, wrong.lacking() ? "lacks" : "has", wrong.privilege(), wrong.object());
  }

  private String user() {
    return text("SELECT current_user");
  }

  private String text(String sql, Object... arguments) {
    return store.db().get(tx -> tx.first(sql, row -> row.getString(1), arguments)).orElseThrow();
  }
}
