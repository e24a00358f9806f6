package dev.lethe.store.finality;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.LetheException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.db.Tx;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.Deferral;
import dev.lethe.store.subject.OpenErasure;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers questions about erasures, as of the checkpoint that was newest when it was made. */
public final class Erasures {

  private final Store store;
  private final Anchor anchor;
  private final TiledLog log;
  private final List<Rotation> rotations;

  /**
   * Where an erasure stands.
   *
   * @param index its entry in the log, which also names its certificate
   * @param blockedBy what it waits for, until it is final
   * @param hasCertificate whether its entry is anchored
   */
  public record Status(
      long index,
      Stage stage,
      Instant receivedAt,
      long memories,
      @Nullable Long finalIndex,
      @Nullable String blockedBy,
      Scope scope,
      boolean hasCertificate) {

    /** Returns the deadline of GDPR Article 12(3): one month after the request was received. */
    public Instant due() {
      return receivedAt.atOffset(ZoneOffset.UTC).plusMonths(1).toInstant();
    }

    /** Writes what the command line and the HTTP API report, into an open object. */
    public void writeFields(JsonGenerator out) throws IOException {
      out.writeNumberField("erasure", index);
      out.writeStringField("stage", stage.wire());
      Scope.writePartial(out, scope.wire());
      if (stage == Stage.DEFERRED) {
        out.writeBooleanField("waiting", blockedBy != null);
      }
      out.writeStringField("receivedAt", receivedAt.toString());
      out.writeStringField("due", due().toString());
      if (blockedBy != null) {
        out.writeStringField("blockedBy", blockedBy);
      }
    }
  }

  public Erasures(Store store) {
    this.store = store;
    this.anchor =
        store.log().latest().orElseThrow(() -> new LetheException("nothing is anchored yet"));
    this.log = store.log().read(anchor);
    this.rotations = store.db().get(Rotation::open);
  }

  /** Visits the erasures that have no final entry, oldest first, and then the deferred ones. */
  public void forEachOpen(Consumer<Status> visitor) {
    OpenErasure.forEachPage(
        store.db(),
        Long.MAX_VALUE,
        page -> {
          Map<Long, String> waits = waits(page);
          for (OpenErasure e : page) {
            Instant receivedAt = Instant.ofEpochMilli(e.receivedAtMs());
            visitor.accept(status(e.entry(), e.scope(), receivedAt, e.memories(), null, waits));
          }
        });
    Deferral.forEach(store.db(), d -> visitor.accept(deferred(d.index(), d.entry(), true)));
  }

  public Status status(long index) {
    return statuses(List.of(index)).get(0);
  }

  public List<Status> statuses(List<Long> indexes) {
    // In this order, so that an erasure that becomes final in between is seen as final.
    Map<Long, String> waits = waits(store.db().get(tx -> OpenErasure.among(tx, indexes)));
    Map<Long, Long> finals = store.db().get(tx -> OpenErasure.finals(tx, indexes));
    List<Status> statuses = new ArrayList<>();
    for (long index : indexes) {
      Entry entry = entry(index);
      if (entry instanceof Entry.Erasure e) {
        statuses.add(
            status(
                index,
                e.scope(),
                Instant.parse(e.receivedAt()),
                e.memories(),
                finals.get(index),
                waits));
      } else if (entry instanceof Entry.Destroyed d) {
        statuses.add(
            status(index, Scope.ALL, Instant.parse(d.committedAt()), 0, finals.get(index), waits));
      } else if (entry instanceof Entry.Deferred e) {
        statuses.add(deferred(index, e, store.db().get(tx -> Deferral.isWaiting(tx, index))));
      } else {
        throw new LetheException("log entry " + index + " is not an erasure");
      }
    }
    return statuses;
  }

  /** Returns the certificate of an erasure or a deferral that is anchored. */
  public Certificate certificate(Status status) {
    if (!status.hasCertificate()) {
      throw new LetheException("erasure " + status.index() + " is not anchored yet");
    }
    return certificate(
        status,
        entry(status.index()) instanceof Entry.Certified e
            ? store.pepper().openSalt(e.subject(), e.sealedSalt())
            : new byte[0]);
  }

  /** As above, but tied to one of the ids that it covers, which may be an alias. */
  public Certificate certificate(Status status, Subject subject) {
    Certificate plain = certificate(status);
    Pepper.Identity who = store.pepper().identify(subject);
    return entry(status.index()) instanceof Entry.Certified e && e.aliases().contains(who.ref())
        ? certificate(status, who.salt())
        : plain;
  }

  /**
   * Says whether waiting would bring some erasure further: one of these stores has neither
   * confirmed it nor failed at it, or all have confirmed and that is yet to be logged.
   */
  public static boolean awaitsStores(Tx tx, Set<String> stores) throws SQLException {
    return tx.first(
            """
            SELECT 1 FROM lethe.errands e
            LEFT JOIN lethe.visits v ON v.erasure = e.erasure AND v.store = ANY (?::TEXT[])
            GROUP BY e.erasure
            HAVING count(*) FILTER (WHERE v.trouble <> '') = 0
                OR count(*) FILTER (WHERE v.trouble <> '' OR v.state <> '') < ?
            LIMIT 1""",
            row -> 1,
            stores.toArray(String[]::new),
            stores.size())
        .isPresent();
  }

  private Certificate certificate(Status status, byte[] salt) {
    Long finalIndex = status.finalIndex();
    return finalIndex == null
        ? Certificate.assemble(log, anchor.note(), salt, status.index())
        : Certificate.assemble(log, anchor.note(), salt, status.index(), finalIndex);
  }

  /** Says what each of these erasures waits for, once it is anchored. */
  private Map<Long, String> waits(List<OpenErasure> open) {
    List<Long> unconfirmed =
        open.stream().filter(e -> e.ready() == Long.MAX_VALUE).map(OpenErasure::entry).toList();
    Map<Long, String> waits = new HashMap<>();
    if (!unconfirmed.isEmpty()) {
      waits.putAll(
          store
              .db()
              .get(tx -> Confirmations.awaited(tx, unconfirmed, store.backends().storeNames())));
    }
    for (OpenErasure erasure : open) {
      rotations.stream()
          .filter(rotation -> erasure.ready() < rotation.covers())
          .findFirst()
          .ifPresent(rotation -> waits.put(erasure.entry(), rotation.blockedBy()));
    }
    return waits;
  }

  /** Returns a deferral's status, while it waits or after an erasure has taken its place. */
  public Status deferred(long index, Entry.Deferred entry, boolean waiting) {
    String blockedBy =
        waiting
            ? "every hold on it to be released (at first, those logged at " + entry.holds() + ")"
            : null;
    return new Status(
        index,
        Stage.DEFERRED,
        Instant.parse(entry.receivedAt()),
        0,
        null,
        blockedBy,
        entry.scope(),
        index < anchor.checkpoint().size());
  }

  /** Returns a committed entry, anchored or not. */
  public Entry entry(long index) {
    if (index >= 0 && index < anchor.checkpoint().size()) {
      return Entries.decode(log.entry(index));
    }
    if (index < 0 || index >= store.db().get(Head::read).logSize()) {
      throw new LetheException("the log has no entry " + index);
    }
    Pepper pepper = store.pepper();
    return store.db().get(tx -> LogTable.entry(tx, pepper, index));
  }

  private Status status(
      long index,
      Scope scope,
      Instant receivedAt,
      long memories,
      @Nullable Long finalIndex,
      Map<Long, String> waits) {
    long anchored = anchor.checkpoint().size();
    if (finalIndex != null && finalIndex < anchored) {
      if (!(entry(finalIndex) instanceof Entry.Final proof && proof.erasure() == index)) {
        throw HaltException.needsRestore(
            "the log does not bear out that erasure " + index + " is final");
      }
      return new Status(index, Stage.FINAL, receivedAt, memories, finalIndex, null, scope, true);
    }
    String blockedBy =
        finalIndex != null || index >= anchored
            ? "the log to be anchored"
            : waits.getOrDefault(index, "the next rotation to start");
    Stage stage = index < anchored ? Stage.ANCHORED : Stage.SHREDDED;
    return new Status(index, stage, receivedAt, memories, null, blockedBy, scope, index < anchored);
  }
}
