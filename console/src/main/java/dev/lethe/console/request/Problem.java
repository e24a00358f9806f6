package dev.lethe.console.request;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.store.HaltException;
import io.javalin.http.HttpStatus;
import java.util.concurrent.CompletionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A refusal to answer, with its HTTP status and a stable code for programs. */
public final class Problem extends LetheException {
  public static final String CONTENT_TYPE = "application/problem+json";

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  private final int status;
  private final String code;

  public Problem(int status, String code, String detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }

  public static Problem notFound(String detail) {
    return new Problem(404, "not-found", detail);
  }

  public static Problem restricted() {
    return new Problem(423, "restricted", "the processing of this subject's data is restricted");
  }

  public static Problem invalid(String field, String cause) {
    return new Problem(400, Reason.INVALID_FIELD, "'" + field + "' " + cause);
  }

  /** Returns what a caller is told of a failure. What only an operator should see is logged. */
  public static Problem of(Throwable failure) {
    if (failure instanceof Problem problem) {
      return problem;
    }
    if (failure instanceof Rejection rejection) {
      return new Problem(400, rejection.reason().code(), rejection.reason().message());
    }
    if (failure instanceof CompletionException && failure.getCause() != null) {
      return of(failure.getCause());
    }
    if (failure instanceof HaltException halt) {
      return new Problem(503, "halted", String.valueOf(halt.getMessage()));
    }
    if (failure instanceof LetheException) {
      LOG.warn("A request failed: {}", failure.getMessage());
      return failure instanceof IntegrityException
          ? new Problem(500, "damaged", "stored data failed a check; the server's log says which")
          : new Problem(
              503, "unavailable", "a service is out of reach; the server's log says which");
    }
    // Without its message, in which a library may quote the request.
    Throwable trace = new Throwable(failure.getClass().getName());
    trace.setStackTrace(failure.getStackTrace());
    LOG.error("A request failed unexpectedly", trace);
    return new Problem(500, "internal", "an unexpected failure; the server's log has its trace");
  }

  public int status() {
    return status;
  }

  public String code() {
    return code;
  }

  /** Returns the body of RFC 9457. */
  public byte[] toJson() {
    return Json.object(
        out -> {
          out.writeNumberField("status", status);
          out.writeStringField("title", HttpStatus.forStatus(status).getMessage());
          out.writeStringField("code", code);
          out.writeStringField("detail", getMessage());
        });
  }
}
