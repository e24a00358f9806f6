package dev.lethe.console.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.access.TenantErasures;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Backends;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.db.Connector;
import dev.lethe.store.db.Tx;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.keyring.RootTrial;
import dev.lethe.store.subject.Footprint;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.vault.RootState;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** What the tools do. {@code mcp-tools.json} describes them. */
public final class Forensics {
  private static final long ENTRIES_PER_CALL = 1_000_000;

  private final Backends backends;
  private final StorePool stores;
  private final AuditorSql sql;

  public Forensics(Backends backends, StorePool stores, Connector auditor) {
    this.backends = backends;
    this.stores = stores;
    this.sql = new AuditorSql(auditor);
  }

  Json.Fields call(String tool, Token token, Body arguments) {
    return switch (tool) {
      case "verify_log" -> verifyLog(arguments);
      case "check_certificate" -> checkCertificate(token, arguments);
      case "confirm_key_destroyed" -> confirmKeyDestroyed(token, arguments);
      case "subject_status" -> subjectStatus(token, token.subject(arguments));
      case "run_sql" -> runSql(token, arguments);
      default -> throw new IllegalArgumentException(tool);
    };
  }

  private Json.Fields verifyLog(Body arguments) {
    List<VerifierKey> trusted = trusted(arguments);
    // A store of its own has no tile cached, and works while the database is refused.
    try (Store fresh = new Store(backends)) {
      Anchor anchor = newest(fresh);
      Checkpoint head = Checkpoint.verify(anchor.note(), trusted);
      TiledLog log = fresh.log().read(anchor);
      arguments
          .string("checkpoint")
          .ifPresent(old -> log.verifyExtends(Checkpoint.verify(old, trusted)));
      long from = arguments.number("from", 0, head.size(), 0);
      long to = Math.min(head.size(), from + ENTRIES_PER_CALL);
      log.forEach(from, to, (entry, index) -> {});
      String database = databaseState(fresh);
      return out -> {
        head.writeValid(out);
        writeKeySource(out, arguments);
        out.writeNumberField("entriesChecked", to - from);
        if (to < head.size()) {
          out.writeNumberField("next", to);
        }
        out.writeStringField("database", database);
        out.writeStringField("checkpoint", anchor.note());
      };
    } catch (IntegrityException e) {
      return e::writeInvalid;
    }
  }

  private Json.Fields checkCertificate(Token token, Body arguments) {
    if (arguments.has("certificate") == arguments.has("erasure")) {
      throw new Rejection(Reason.MISSING_FIELD, "give either 'certificate' or 'erasure'");
    }
    List<VerifierKey> trusted = trusted(arguments);
    String subject =
        arguments.has("subject") ? Subject.of(arguments.identifier("subject")).id() : null;
    try (Store fresh = new Store(backends)) {
      Certificate certificate = certificate(token, arguments);
      Verdict verdict = Verifier.verify(certificate, trusted, subject);
      fresh
          .log()
          .read(newest(fresh))
          .verifyExtends(Checkpoint.verify(certificate.checkpoint(), trusted));
      return out -> {
        verdict.writeFields(out, subject != null);
        writeKeySource(out, arguments);
      };
    } catch (IntegrityException e) {
      return e::writeInvalid;
    }
  }

  private Certificate certificate(Token token, Body arguments) {
    if (arguments.has("erasure")) {
      return stores.get(
          store -> {
            TenantErasures erasures = new TenantErasures(store, token);
            return arguments.has("subject")
                ? erasures.certificate(erasure(arguments), token.subject(arguments))
                : erasures.certificate(erasure(arguments));
          });
    }
    JsonNode given = arguments.value("certificate");
    return Certificate.parse(
        (given.isTextual() ? given.asText() : given.toString()).getBytes(UTF_8));
  }

  private Json.Fields confirmKeyDestroyed(Token token, Body arguments) {
    return stores.get(
        store -> tryKeys(store, new TenantErasures(store, token).status(erasure(arguments))));
  }

  private static Json.Fields tryKeys(Store store, Erasures.Status status) {
    if (status.stage() == Stage.DEFERRED) {
      return out -> {
        out.writeBooleanField("destroyed", false);
        status.writeFields(out);
        out.writeStringField("note", "a deferral destroys nothing, so no key was tried");
      };
    }
    Erasures log = new Erasures(store);
    Long finalIndex = status.finalIndex();
    String root =
        finalIndex != null && log.entry(finalIndex) instanceof Entry.Final last
            ? last.destroyedRoot()
            : store.db().get(tx -> rootOver(tx, status.index()));
    long keysLeft =
        log.entry(status.index()) instanceof Entry.Erased erased
            ? store.db().get(tx -> Footprint.keysLeft(tx, status.index(), erased))
            : 0;
    RootTrial trial = RootTrial.of(store, root);
    RootTrial control = RootTrial.of(store, store.db().get(Head::read).root());
    // Any earlier root opens an older backup, in which the keys lie too.
    long rootsLeft =
        new RootNames(store.pepper())
            .in(store.vault()).stream()
                .filter(other -> RootNames.number(other) <= RootNames.number(root))
                .count();
    return out -> {
      boolean rootsGone = trial.isDestroyed() && rootsLeft == 0;
      if (status.scope() == Scope.ALL) {
        out.writeBooleanField("destroyed", rootsGone && keysLeft == 0);
        out.writeNumberField("subjectKeysLeft", keysLeft);
      } else {
        out.writeNullField("destroyed");
        out.writeStringField(
            "note",
            "a partial erasure replaces the subject's key. Only the roots over the old one were"
                + " tried, not which memories the new one opens");
      }
      out.writeBooleanField("oldRootsDestroyed", rootsGone);
      status.writeFields(out);
      out.writeNumberField("oldRootsLeft", rootsLeft);
      write(out, "oldRoot", trial);
      write(out, "presentRoot", control);
    };
  }

  /** Returns the last root over any of an erasure's keys. That of its notes is the last to go. */
  private static String rootOver(Tx tx, long erasure) throws SQLException {
    List<OpenErasure> open = OpenErasure.among(tx, List.of(erasure));
    return RootTrial.rootOver(tx, open.isEmpty() ? erasure : open.get(0).ready());
  }

  private Json.Fields subjectStatus(Token token, Subject subject) {
    return stores.get(
        store -> {
          // What goes to a model names no other id of the person's, whatever else the token may do.
          Token auditor = new Token(token.name(), Set.of(TokenRole.AUDIT), token.tenant());
          Json.Fields standing = TenantErasures.describe(store, auditor, subject);
          Ref ref = store.pepper().identify(subject).ref();
          Footprint footprint = store.db().get(tx -> Footprint.of(tx, ref));
          return out -> {
            standing.writeTo(out);
            out.writeStringField("ref", ref.toString());
            out.writeObjectFieldStart("footprint");
            out.writeNumberField("keys", footprint.keys());
            out.writeNumberField("rows", footprint.rows());
            out.writeNumberField("ciphertextBytes", footprint.bytes());
            out.writeEndObject();
          };
        });
  }

  private Json.Fields runSql(Token token, Body arguments) {
    if (token.tenant() != null) {
      throw new Problem(403, "wrong-tenant", "SQL sees every tenant, so it needs a token for all");
    }
    return sql.run(arguments.identifier("sql"));
  }

  private List<VerifierKey> trusted(Body arguments) {
    try {
      return arguments.string("key").map(VerifierKey::parseAll).orElseGet(backends::verifierKeys);
    } catch (IntegrityException e) {
      throw Problem.invalid("key", "is unusable: " + e.getMessage());
    }
  }

  private static String databaseState(Store store) {
    try {
      Installation.checkCurrent(store);
      return "agrees with the log";
    } catch (LetheException e) {
      return String.valueOf(Problem.of(e).getMessage());
    }
  }

  private static long erasure(Body arguments) {
    return arguments.number("erasure", 0, Long.MAX_VALUE);
  }

  private static Anchor newest(Store store) {
    return store.log().latest().orElseThrow(() -> Problem.notFound("nothing is anchored yet"));
  }

  private static void writeKeySource(JsonGenerator out, Body arguments) throws IOException {
    out.writeStringField("key", arguments.has("key") ? "given" : "the server's own");
  }

  private static void write(JsonGenerator out, String name, RootTrial trial) throws IOException {
    out.writeObjectFieldStart(name);
    out.writeStringField("name", trial.root());
    out.writeStringField(
        "tried", trial.onOldCopy() ? "opening the top key of its export" : "wrapping a new key");
    out.writeBooleanField("worked", trial.works());
    out.writeStringField(
        "vaultSays",
        trial.state() instanceof RootState.Dying dying
            ? "to be destroyed at " + dying.due()
            : trial.state() instanceof RootState.Gone ? "gone" : "live");
    out.writeEndObject();
  }
}
