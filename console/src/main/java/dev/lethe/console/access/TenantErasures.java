package dev.lethe.console.access;

import dev.lethe.console.request.Problem;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.dossier.Dossier;
import dev.lethe.store.finality.Erasures;
import java.util.List;

/** The erasures that one token may know of. Another tenant's look like ones that never were. */
public final class TenantErasures {
  private final Store store;
  private final Token token;
  private final Erasures all;

  public TenantErasures(Store store, Token token) {
    this.store = store;
    this.token = token;
    this.all = new Erasures(store);
  }

  /** Says whether an entry is an erasure that concerns the token's tenant. */
  public static boolean shows(Store store, Token token, Entry entry) {
    String tenant = token.tenant();
    if (entry instanceof Entry.Certified erased) {
      return tenant == null
          || store.pepper().isTenants(tenant, erased.subject(), erased.sealedSalt());
    }
    return entry instanceof Entry.Destroyed;
  }

  /** Returns the fields of a subject's status, with their latest erasure if they have one. */
  public static Json.Fields describe(Store store, Token token, Subject subject) {
    Dossier dossier = Dossier.read(store, subject);
    Long index = dossier.standing().current();
    Erasures.Status latest = index == null ? null : new Erasures(store).status(index);
    Long part = dossier.partial();
    Json.Fields partial = part == null ? null : new Erasures(store).status(part)::writeFields;
    return out -> {
      dossier.writeFields(out);
      if (token.roles().contains(TokenRole.ERASE)) {
        dossier.writeAliasIds(out);
      }
      if (latest != null) {
        latest.writeFields(out);
      }
      Json.writeOptionalObject(out, "partial", partial);
    };
  }

  public Erasures.Status status(long index) {
    boolean exists = index < store.db().get(Head::read).logSize();
    return among(exists ? List.of(index) : List.of()).stream()
        .findFirst()
        .orElseThrow(() -> Problem.notFound("there is no erasure " + index));
  }

  /** Returns those of these committed entries that the token may see, in the same order. */
  public List<Erasures.Status> among(List<Long> indexes) {
    return all.statuses(indexes.stream().filter(i -> shows(store, token, all.entry(i))).toList());
  }

  public Certificate certificate(long index) {
    return all.certificate(anchored(index));
  }

  /** As above, but tied to this id if the erasure covered it as an alias. */
  public Certificate certificate(long index, Subject subject) {
    return all.certificate(anchored(index), subject);
  }

  /** Says whether an erasure covers this id, as its subject or as an alias. */
  public boolean covers(long index, Subject subject) {
    return all.entry(status(index).index()) instanceof Entry.Certified erasure
        && erasure.person().contains(store.pepper().identify(subject).ref());
  }

  private Erasures.Status anchored(long index) {
    Erasures.Status status = status(index);
    if (!status.hasCertificate()) {
      throw new Problem(409, "not-anchored", "erasure " + index + " is not anchored yet");
    }
    return status;
  }
}
