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
import dev.lethe.core.command.Subject;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Backends;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.db.Connector;
import dev.lethe.store.subject.Footprint;
import java.io.IOException;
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
        store -> KeyCheck.run(store, new TenantErasures(store, token).status(erasure(arguments))));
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
}
