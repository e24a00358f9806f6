package dev.lethe.console.http;

import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenFile;
import dev.lethe.console.request.Problem;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What every request passes: the token, the rate and the role going in, and the errors coming out.
 */
public final class Gate {
  private static final Pattern BEARER = Pattern.compile("(?i)Bearer +(\\S+) *");

  private final TokenFile tokens;
  private final RateLimit rate;

  public Gate(TokenFile tokens, int requestsPerSecond) {
    this.tokens = tokens;
    this.rate = new RateLimit(requestsPerSecond, System::nanoTime);
  }

  public void pass(Route route, Context http) throws Exception {
    Optional<Token> token = route.roles().isEmpty() ? Optional.empty() : find(http);
    // Callers without a valid token share their address's allowance, and never a token's.
    if (!rate.admits(token.map(known -> "token " + known.name()).orElseGet(http::ip))) {
      throw new Problem(429, "too-many-requests", "this caller is over its rate; wait a second");
    }
    if (!route.roles().isEmpty()) {
      token.orElseThrow(Gate::unauthorized).requireAny(route.roles());
    }
    route.handler().handle(new Exchange(http, () -> find(http).orElseThrow(Gate::unauthorized)));
  }

  /** Sets the headers of every answer. No cache may keep a memory past its erasure. */
  public static void harden(Context http) {
    http.header("Cache-Control", "no-store")
        .header("X-Content-Type-Options", "nosniff")
        .header("Referrer-Policy", "no-referrer")
        .header("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'");
  }

  public static void refuse(Throwable failure, Context http) {
    Problem problem = problem(failure);
    if (problem.status() == 401) {
      http.header("WWW-Authenticate", "Bearer");
    } else if (problem.status() == 429 || problem.status() == 503) {
      http.header("Retry-After", "1");
    }
    http.status(problem.status()).contentType(Problem.CONTENT_TYPE).result(problem.toJson());
  }

  private static Problem problem(Throwable failure) {
    if (failure instanceof HttpResponseException unrouted) {
      // Its message quotes the path, into which someone may have put an id.
      return new Problem(unrouted.getStatus(), "no-route", "see /openapi.json for the routes");
    }
    return failure instanceof IOException
        ? new Problem(400, "incomplete", "the connection broke or stalled")
        : Problem.of(failure);
  }

  private Optional<Token> find(Context http) {
    Matcher header = BEARER.matcher(Objects.toString(http.header("Authorization"), ""));
    return header.matches() ? tokens.find(header.group(1)) : Optional.empty();
  }

  private static Problem unauthorized() {
    return new Problem(401, "unauthorized", "send a valid token as 'Authorization: Bearer ...'");
  }
}
