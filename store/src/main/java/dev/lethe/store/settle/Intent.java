package dev.lethe.store.settle;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.store.subject.Deferral;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An erasure that was asked for. It is carried out now, or from its deferral later. */
record Intent(
    Ref subject,
    Scope scope,
    String receivedAt,
    String basis,
    byte @Nullable [] request,
    List<UUID> purposes,
    List<Entry.Named> ids,
    byte[] sealedSalt,
    Place from,
    @Nullable UUID ticket) {
  private static final int HOLDS_PER_ENTRY = 100;

  static Intent of(Request.Erase erase, Scope scope, List<UUID> purposes, List<Entry.Named> ids) {
    return new Intent(
        erase.ref(),
        scope,
        Entries.time(erase.receivedAtMs()),
        erase.basis(),
        // The id of a forget is a memory's, and names no request.
        scope == Scope.MEMORY ? null : erase.digest(),
        purposes,
        ids,
        erase.sealedSalt(),
        erase.origin().place(),
        erase.origin().ticket());
  }

  static Intent of(Deferral deferral) {
    Entry.Deferred e = deferral.entry();
    return new Intent(
        e.subject(),
        e.scope(),
        e.receivedAt(),
        e.basis(),
        e.request(),
        e.purposes(),
        e.ids(),
        e.sealedSalt(),
        e.from(),
        deferral.ticket());
  }

  /** Leaves out what an unlink has made someone else's since the memory was named. */
  Intent within(Collection<Ref> holders) {
    Set<Ref> theirs = Set.copyOf(holders);
    List<Entry.Named> left = ids.stream().filter(id -> theirs.contains(id.holder())).toList();
    return new Intent(
        subject, scope, receivedAt, basis, request, purposes, left, sealedSalt, from, ticket);
  }

  Entry deferred(String now, Collection<Long> holds, List<Ref> aliases) {
    List<Long> first = holds.stream().limit(HOLDS_PER_ENTRY).toList();
    return new Entry.Deferred(
        subject,
        scope,
        receivedAt,
        now,
        basis,
        first,
        request,
        aliases,
        purposes,
        ids,
        sealedSalt,
        from);
  }

  Entry alreadyErased(long erasure, String sentAt) {
    return new Entry.AlreadyErased(subject, erasure, receivedAt, sentAt, basis, request, from);
  }

  Entry erased(
      String sentAt,
      String now,
      long memories,
      List<Ref> aliases,
      List<Ref> notes,
      long generation) {
    return new Entry.Erased(
        subject,
        receivedAt,
        sentAt,
        now,
        basis,
        memories,
        request,
        aliases,
        notes,
        generation,
        sealedSalt,
        from);
  }

  Entry erasedPart(String sentAt, String now, long memories, List<Ref> aliases) {
    return new Entry.ErasedPart(
        subject,
        scope,
        receivedAt,
        sentAt,
        now,
        basis,
        memories,
        request,
        aliases,
        purposes,
        ids,
        sealedSalt,
        from);
  }
}
