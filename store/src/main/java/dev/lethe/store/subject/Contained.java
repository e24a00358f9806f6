package dev.lethe.store.subject;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Leaves;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * Encrypts data for other places under a subject's key, so that their erasure destroys it too.
 *
 * <p>The sealed form is a version byte, the key's generation in eight bytes, and AES-256-GCM's
 * nonce, ciphertext and tag. It names nobody.
 */
public final class Contained {
  private static final byte VERSION = 1;
  private static final String USE = "contained/" + VERSION;
  private static final int HEADER_BYTES = 1 + Long.BYTES;

  private Contained() {}

  /** Why nothing was sealed or opened. */
  public enum Refusal {
    ERASED,
    RESTRICTED,
    /** No lineage command has listed the place as contained yet. */
    UNLISTED,
    UNKNOWN_VERSION,
    /** It was changed, or is someone else's. */
    UNREADABLE
  }

  /** Ends a call with a {@link Refusal}. */
  public static final class Refused extends LetheException {
    private static final long serialVersionUID = 1L;

    private final Refusal refusal;

    private Refused(Refusal refusal) {
      super("a contained copy was refused: " + refusal);
      this.refusal = refusal;
    }

    public Refusal refusal() {
      return refusal;
    }
  }

  /** Seals data for a place that lineage lists as contained, so that the certificate names it. */
  public static byte[] seal(Store store, Subject subject, String place, byte[] data) {
    Ref ref = store.pepper().identify(subject).ref();
    return store
        .keyring()
        .read(
            (tx, paths) -> {
              Ledger ledger = new Ledger(tx);
              admit(tx, ledger, ref);
              Owner owner = ledger.owner(ref);
              try (Leaves leaves = new Leaves(tx, () -> paths)) {
                List<SubjectKey> keys = leaves.find(List.of(owner, Note.keeper(owner)));
                if (keys.size() < 2
                    || !Note.anyMatch(tx, keys.get(1), note -> lists(note, place))) {
                  throw new Refused(Refusal.UNLISTED);
                }
                byte[] sealed = keys.get(0).seal(USE, data);
                return ByteBuffer.allocate(HEADER_BYTES + sealed.length)
                    .put(VERSION)
                    .putLong(owner.generation())
                    .put(sealed)
                    .array();
              }
            });
  }

  /** Opens what was sealed under any of a person's ids. */
  public static byte[] open(Store store, Subject subject, byte[] sealed) {
    if (sealed.length < HEADER_BYTES) {
      throw new Refused(Refusal.UNREADABLE);
    }
    if (sealed[0] != VERSION) {
      throw new Refused(Refusal.UNKNOWN_VERSION);
    }
    long generation = ByteBuffer.wrap(sealed).getLong(1);
    byte[] ciphertext = Arrays.copyOfRange(sealed, HEADER_BYTES, sealed.length);
    Ref ref = store.pepper().identify(subject).ref();
    return store
        .keyring()
        .read(
            (tx, paths) -> {
              Ledger ledger = new Ledger(tx);
              List<Owner> owners =
                  ledger.owners(admit(tx, ledger, ref).ids()).stream()
                      .filter(owner -> owner.generation() == generation)
                      .toList();
              boolean predatesErasure =
                  generation >= 0 && generation < ledger.owner(ref).generation();
              try (Leaves leaves = new Leaves(tx, () -> paths)) {
                return leaves.find(owners).stream()
                    .flatMap(key -> tryToOpen(key, ciphertext).stream())
                    .findFirst()
                    .orElseThrow(
                        () -> new Refused(predatesErasure ? Refusal.ERASED : Refusal.UNREADABLE));
              }
            });
  }

  private static Person admit(Tx tx, Ledger ledger, Ref ref) throws SQLException {
    Head.read(tx).requireLive();
    if (ledger.lifecycle(ref).erased()) {
      throw new Refused(Refusal.ERASED);
    }
    Person person = Person.of(ledger.ties(), ref);
    if (person.isRestricted(List.of())) {
      throw new Refused(Refusal.RESTRICTED);
    }
    return person;
  }

  private static boolean lists(Note note, String place) {
    Location location = note.location();
    return location != null && location.contained() && location.store().equals(place);
  }

  private static Optional<byte[]> tryToOpen(SubjectKey key, byte[] ciphertext) {
    try {
      return Optional.of(key.open(USE, ciphertext));
    } catch (IntegrityException anothersOrChanged) {
      return Optional.empty();
    }
  }
}
