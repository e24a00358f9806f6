package dev.lethe.store.subject;

import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the database holds about a person now.
 *
 * @param memories under all of their ids, the shared ones included
 * @param erasure the log index of their latest erasure, even if they were reopened since
 * @param shared how many of the memories are about other people too
 * @param aliases how many other ids are linked to this one
 * @param holds the log indexes of the holds that would defer their erasure
 * @param deferral the log index of their oldest erasure that waits for those
 */
public record Standing(
    boolean erased,
    long memories,
    @Nullable Long erasure,
    boolean restricted,
    long shared,
    int aliases,
    List<Long> holds,
    @Nullable Long deferral,
    ProbeReport probes) {

  public static Standing of(Store store, Subject subject) {
    Installation.checkCurrent(store);
    Ref ref = store.pepper().identify(subject).ref();
    return store.db().get(tx -> of(tx, ref));
  }

  public static Standing of(Tx tx, Ref ref) throws SQLException {
    Ledger ledger = new Ledger(tx);
    Person person = Person.of(ledger.ties(), ref);
    long shared = count(tx, ledger.owners(person.groups()));
    return new Standing(
        ledger.lifecycle(ref).erased(),
        count(tx, ledger.owners(person.ids())) + shared,
        ledger.erasure(ref).orElse(null),
        person.isRestricted(List.of()),
        shared,
        person.aliases().size(),
        List.copyOf(person.holds(person.groups())),
        ledger.deferrals().of(person.ids()).stream().map(Deferral::index).findFirst().orElse(null),
        ProbeReport.of(tx, person.ids()));
  }

  /** Returns the log index of the erasure to report on: one that waits, or else the latest. */
  public @Nullable Long current() {
    return deferral != null ? deferral : erasure;
  }

  /**
   * Returns {@code erased}, {@code restricted}, {@code active} or {@code unknown}.
   *
   * @param known whether something that is not counted here is held about them
   */
  public String state(boolean known) {
    if (erased) {
      return "erased";
    }
    if (restricted) {
      return "restricted";
    }
    return known || memories > 0 || erasure != null || aliases > 0 || !holds.isEmpty()
        ? "active"
        : "unknown";
  }

  private static long count(Tx tx, List<Owner> owners) throws SQLException {
    return Rows.counts(tx, owners).values().stream().mapToLong(Long::longValue).sum();
  }
}
