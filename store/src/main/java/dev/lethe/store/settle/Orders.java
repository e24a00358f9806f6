package dev.lethe.store.settle;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Ruling;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.Person;
import dev.lethe.store.subject.Ties;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides the commands that are neither writes nor the erasure of a whole person. */
final class Orders {
  private static final Reason UNKNOWN_HOLD =
      new Reason("unknown-hold", "the subject has no hold with this id");
  private static final Reason NOT_LINKED =
      new Reason("not-linked", "no link joins these two ids directly");
  private static final Reason ALIAS_ERASED =
      new Reason(
          "alias-erased",
          "the alias is erased and the subject is not; reopen the one or erase the other");
  private static final Reason SUBJECT_HELD =
      new Reason(
          "subject-held",
          "the subject is erased and under a hold, and the link would erase the alias; release first");
  private static final Reason TOO_MANY_ALIASES =
      new Reason("too-many-aliases", "one person can have " + Limits.IDS_PER_PERSON + " ids");

  private final Docket docket;
  private final Ledger ledger;
  private final Erasing erasing;

  Orders(Docket docket, Erasing erasing) {
    this.docket = docket;
    this.ledger = docket.ledger;
    this.erasing = erasing;
  }

  /** Returns what makes a command idempotent, if anything does. */
  byte @Nullable [] digest(Command command) {
    Header header = command.header();
    return header.id() == null || command.type().equals(Verb.FORGET.wire())
        ? null
        : docket.pepper.identify(header.subject()).requestDigest(command.type(), header.id());
  }

  void decide(Request.Other request) throws SQLException {
    Command command = request.command();
    byte[] digest = digest(command);
    if (ledger.lifecycle(request.ref()).erased() && !command.type().equals(Verb.REOPEN.wire())) {
      docket.leaveResidue();
    }
    if (command instanceof Command.Erase erase) {
      erasing.purposes(asErasure(request, command.header()), erase.purposes());
      return;
    }
    if (docket.isRepeat(request, digest, false)) {
      return;
    }
    if (command instanceof Command.Order order) {
      order(request, order, digest);
    } else if (command instanceof Command.Lineage lineage) {
      trace(request, lineage, digest);
    } else if (command instanceof Command.Ruled ruled) {
      rule(request, ruled, digest);
    } else if (command instanceof Command.Link link && link.joins()) {
      link(request, link, digest);
    } else {
      unlink(request, (Command.Link) command, digest);
    }
  }

  private void order(Request request, Command.Order order, byte @Nullable [] digest)
      throws SQLException {
    Ref ref = request.ref();
    Header header = order.header();
    String basis = header.basis();
    Place from = request.origin().place();
    switch (order.verb()) {
      case REOPEN -> log(request, new Entry.Reopened(ref, basis, digest, from));
      case PROBE -> log(request, new Entry.Probed(ref, basis, digest, from));
      case RESTRICT -> log(request, new Entry.Restricted(ref, docket.now, basis, digest, from));
      case UNRESTRICT -> {
        List<Ref> ids = docket.person(ref).idsWith(Ties.Kind.RESTRICTION, Ref.NOBODY);
        log(request, new Entry.Unrestricted(ref, ids, basis, digest, from));
      }
      case HOLD ->
          log(request, new Entry.Held(ref, holdName(header), docket.now, basis, digest, from));
      case EXPORT -> log(request, new Entry.Exported(ref, docket.now, basis, digest, from));
      case RELEASE -> release(request, header, digest);
      case FORGET -> erasing.forget(asErasure(request, header), requireNonNull(header.id()));
    }
  }

  private void release(Request request, Header header, byte @Nullable [] digest)
      throws SQLException {
    Person person = docket.person(request.ref());
    Ref name = holdName(header);
    List<Ref> held = person.idsWith(Ties.Kind.HOLD, name);
    if (held.isEmpty()) {
      docket.refuse(request, UNKNOWN_HOLD);
      return;
    }
    Place from = request.origin().place();
    log(request, new Entry.Released(request.ref(), name, held, header.basis(), digest, from));
    erasing.resume(person.circle(person.groups()), request);
  }

  private void link(Request request, Command.Link link, byte @Nullable [] digest)
      throws SQLException {
    Ref ref = request.ref();
    Ref alias = docket.pepper.identify(link.alias()).ref();
    Header header = link.header();
    Origin origin = request.origin();
    Entry entry = new Entry.Linked(ref, alias, header.basis(), digest, origin.place());
    if (ledger.lifecycle(ref).erased()) {
      // An erased id keeps no links, so its hold could not defer the alias's erasure.
      if (!ledger.ties().of(ref, Ties.Kind.HOLD).isEmpty()) {
        docket.refuse(request, SUBJECT_HELD);
        return;
      }
      log(request, entry);
      Header asAlias = new Header(link.alias(), null, null, header.basis(), header.timeMs());
      erasing.whole(asErasure(request, asAlias), null, ref);
      return;
    }
    Set<Ref> joined = new HashSet<>(docket.person(ref).ids());
    joined.addAll(docket.person(alias).ids());
    if (ledger.lifecycle(alias).erased()) {
      docket.refuse(request, ALIAS_ERASED);
    } else if (joined.size() > Limits.IDS_PER_PERSON) {
      docket.refuse(request, TOO_MANY_ALIASES);
    } else {
      if (!ledger.ties().of(ref, Ties.Kind.ALIAS).containsKey(alias)) {
        docket.note(ref, new Note(header.subject(), null, origin.sentAtMs()));
        docket.note(alias, new Note(link.alias(), null, origin.sentAtMs()));
      }
      log(request, entry);
    }
  }

  private void unlink(Request request, Command.Link link, byte @Nullable [] digest)
      throws SQLException {
    Ref ref = request.ref();
    Ref alias = docket.pepper.identify(link.alias()).ref();
    if (!ledger.ties().of(ref, Ties.Kind.ALIAS).containsKey(alias)) {
      docket.refuse(request, NOT_LINKED);
      return;
    }
    Person before = docket.person(ref);
    log(
        request,
        new Entry.Unlinked(ref, alias, link.header().basis(), digest, request.origin().place()));
    erasing.resume(before.circle(before.groups()), request);
  }

  private void trace(Request request, Command.Lineage lineage, byte @Nullable [] digest)
      throws SQLException {
    Ref ref = request.ref();
    if (ledger.lifecycle(ref).erased()) {
      docket.refuse(request, Lifecycle.ERASED);
      return;
    }
    if (lineage.location().contained()) {
      docket.leaves.obtain(ledger.owner(ref));
    }
    Header header = lineage.header();
    long atMs = Objects.requireNonNullElse(header.timeMs(), request.origin().sentAtMs());
    docket.note(ref, new Note(header.subject(), lineage.location(), atMs));
    log(request, new Entry.Traced(digest, request.origin().place()));
  }

  private void rule(Request request, Command.Ruled command, byte @Nullable [] digest)
      throws SQLException {
    if (ledger.lifecycle(request.ref()).erased()) {
      docket.refuse(request, Lifecycle.ERASED);
      return;
    }
    SubjectKey key = docket.leaves.obtain(ledger.owner(request.ref()));
    Ruling ruling = command.ruling();
    log(
        request,
        new Entry.Ruled(
            key.pseudonym(),
            docket.now,
            ruling.action(),
            ruling.verdict().wire(),
            key.mark("arguments", ruling.arguments()),
            key.mark("session", ruling.session()),
            command.header().basis(),
            digest,
            request.origin().place()));
  }

  private Request.Erase asErasure(Request request, Header header) {
    Pepper pepper = docket.pepper;
    return Request.Erase.of(request.origin(), pepper, pepper.identify(header.subject()), header);
  }

  private Ref holdName(Header header) {
    return docket.pepper.holdName(header.subject().tenant(), header.id());
  }

  private void log(Request request, Entry entry) throws SQLException {
    docket.log(entry, request.origin().ticket());
  }
}
