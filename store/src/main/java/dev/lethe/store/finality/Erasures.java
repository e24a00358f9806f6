package dev.lethe.store.finality;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.LetheException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.OpenErasure;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers questions about erasures, as of the checkpoint that was newest when it was made. */
public final class Erasures {
  private static final int PAGE = 2000;

  private final Store store;
  private final Anchor anchor;
  private final TiledLog log;
  private final List<Rotation> rotations;

  /**
   * Where an erasure stands.
   *
   * @param index its entry in the log, which also names its certificate
   * @param blockedBy what it waits for, until it is final
   */
  public record Status(
      long index,
      Stage stage,
      Instant receivedAt,
      long memories,
      @Nullable Long finalIndex,
      @Nullable String blockedBy) {

    /** Returns the deadline of GDPR Article 12(3): one month after the request was received. */
    public Instant due() {
      return receivedAt.atOffset(ZoneOffset.UTC).plusMonths(1).toInstant();
    }

    /** Writes what the command line and the HTTP API report, into an open object. */
    public void writeFields(JsonGenerator out) throws IOException {
      out.writeNumberField("erasure", index);
      out.writeStringField("stage", stage.wire());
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

  /** Visits the erasures that have no final entry, oldest first. */
  public void forEachOpen(Consumer<Status> visitor) {
    for (long position = 0; ; ) {
      long from = position;
      List<OpenErasure> page =
          store.db().get(tx -> OpenErasure.between(tx, from, Long.MAX_VALUE, PAGE));
      if (page.isEmpty()) {
        return;
      }
      for (OpenErasure open : page) {
        Instant receivedAt = Instant.ofEpochMilli(open.receivedAtMs());
        visitor.accept(status(open.entry(), receivedAt, open.memories(), null));
        position = open.entry() + 1;
      }
    }
  }

  public Status status(long index) {
    return statuses(List.of(index)).get(0);
  }

  public List<Status> statuses(List<Long> indexes) {
    Map<Long, Long> finals = store.db().get(tx -> OpenErasure.finals(tx, indexes));
    List<Status> statuses = new ArrayList<>();
    for (long index : indexes) {
      Entry entry = entry(index);
      if (entry instanceof Entry.Erased e) {
        statuses.add(status(index, Instant.parse(e.receivedAt()), e.memories(), finals.get(index)));
      } else if (entry instanceof Entry.Destroyed d) {
        statuses.add(status(index, Instant.parse(d.committedAt()), 0, finals.get(index)));
      } else {
        throw new LetheException("log entry " + index + " is not an erasure");
      }
    }
    return statuses;
  }

  /** Returns the certificate of an erasure that is at least anchored. */
  public Certificate certificate(Status status) {
    if (status.stage() == Stage.SHREDDED) {
      throw new LetheException("erasure " + status.index() + " is not anchored yet");
    }
    byte[] salt =
        entry(status.index()) instanceof Entry.Erased erased
            ? store.pepper().openSalt(erased.subject(), erased.sealedSalt())
            : new byte[0];
    Long finalIndex = status.finalIndex();
    return finalIndex == null
        ? Certificate.assemble(log, anchor.note(), salt, status.index())
        : Certificate.assemble(log, anchor.note(), salt, status.index(), finalIndex);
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

  private Status status(long index, Instant receivedAt, long memories, @Nullable Long finalIndex) {
    long anchored = anchor.checkpoint().size();
    if (finalIndex != null && finalIndex < anchored) {
      if (!(entry(finalIndex) instanceof Entry.Final proof && proof.erasure() == index)) {
        throw HaltException.needsRestore(
            "the log does not bear out that erasure " + index + " is final");
      }
      return new Status(index, Stage.FINAL, receivedAt, memories, finalIndex, null);
    }
    String blockedBy =
        finalIndex != null || index >= anchored
            ? "the log to be anchored"
            : rotations.stream()
                .filter(rotation -> index < rotation.covers())
                .findFirst()
                .map(Rotation::blockedBy)
                .orElse("the next rotation to start");
    Stage stage = index < anchored ? Stage.ANCHORED : Stage.SHREDDED;
    return new Status(index, stage, receivedAt, memories, null, blockedBy);
  }
}
