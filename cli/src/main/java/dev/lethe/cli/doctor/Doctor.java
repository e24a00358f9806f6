package dev.lethe.cli.doctor;

import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.Stores;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;

/** Runs every check whose prerequisites hold, so that one outage hides no other problem. */
public final class Doctor {
  private static final String AWS =
      "; for AWS, check lethe.aws.* and the credentials' permissions (see deploy/aws)";

  private final Consumer<Finding> report;

  private Doctor(Consumer<Finding> report) {
    this.report = report;
  }

  private interface Body {
    void run(Check check) throws SQLException;
  }

  public static void examine(Store store, Configuration options, Consumer<Finding> report) {
    Doctor doctor = new Doctor(report);
    DatabaseChecks db = new DatabaseChecks(store);
    KeyChecks keys = new KeyChecks(store, options);

    boolean connects =
        doctor.check(
            "database",
            true,
            "check lethe.database.url, the user and the password, and that the server is up",
            db::connection);
    boolean readable =
        doctor.check(
            "schema", connects, "use the release that last migrated the database", db::schema);
    doctor.check("rights", readable, "run `lethe migrate` as the database's owner", db::rights);
    boolean setUp = doctor.check("setup", readable, "run `lethe migrate`", db::head);

    try (TopicChecks topics = new TopicChecks(store)) {
      String settings = "check the lethe.kafka.* options, and that the brokers are up";
      boolean reached = doctor.check("kafka", true, settings, topics::connection);
      String acls = "allow this principal Describe and DescribeConfigs on Lethe's topics";
      doctor.check("topics", reached, acls, check -> topics.topics(check, setUp));
    }

    boolean signs =
        doctor.check(
            "signing",
            true,
            "check lethe.log.signing-keys and lethe.log.verifier-keys; `lethe keygen` makes a key"
                + AWS,
            keys::signing);
    boolean stores =
        doctor.check(
            "object-lock",
            true,
            "check that each bucket exists and has Object Lock enabled" + AWS,
            keys::storage);
    boolean opens =
        doctor.check(
            "vault",
            setUp,
            "check that lethe.vault.* names this installation's vault, and that it is mounted"
                + AWS,
            keys::vault);
    doctor.check(
        "log",
        signs && stores && opens,
        "check that lethe.log.* names this installation's log. If it does, stop the job and run"
            + " `lethe restore` as the owner",
        check -> Installation.checkCurrent(store));

    for (String name : store.backends().storeNames()) {
      doctor.check(
          "store " + name,
          true,
          "check " + Stores.PREFIX + name + ".*, and that it is up; until then no erasure is final",
          check -> {
            try (Adapter adapter = store.backends().adapter(name)) {
              adapter.health();
            }
          });
    }
  }

  /**
   * Reports one check, and returns whether it found no problem.
   *
   * @param fix what to do if it fails with an exception
   */
  private boolean check(String name, boolean possible, String fix, Body body) {
    if (!possible) {
      report.accept(new Finding(name, Finding.Status.SKIPPED, null, null));
      return false;
    }
    Check check = new Check(name);
    try {
      body.run(check);
    } catch (SQLException | RuntimeException e) {
      check.problem(Objects.requireNonNullElse(e.getMessage(), e.toString()), fix);
    }
    check.findings().forEach(report);
    return check.passed();
  }
}
