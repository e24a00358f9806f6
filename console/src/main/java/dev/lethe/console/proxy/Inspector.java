package dev.lethe.console.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Subject;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.concurrent.Semaphore;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ConnectHandler;
import org.eclipse.jetty.util.Callback;

/** Stands before the forwarder. A request to a restricted host passes only if it was read whole. */
final class Inspector extends Handler.Wrapper {
  private static final String SUBJECT = "Lethe-Subject";
  private static final String TENANT = "Lethe-Tenant";

  /** These are for the proxy, and reach no host. */
  static final List<String> OWN_HEADERS = List.of(SUBJECT, TENANT);

  /** Clients encode it unasked, and its user name is often an e-mail address. */
  private static final Pattern BASIC_LOGIN =
      Pattern.compile("(?i)basic +((?:[a-z0-9+/]{4})*+(?:[a-z0-9+/]{2,3})?)=*");

  private final EgressProxy.Settings settings;
  private final Forwarder forwarder;
  private final Registry registry;
  private final Decisions decisions;

  /** Bounds the memory that decoded copies of bodies take. */
  private final Semaphore turns = new Semaphore(4, true);

  Inspector(EgressProxy.Settings settings, Registry registry, Decisions decisions) {
    this.settings = settings;
    this.forwarder = new Forwarder(settings.tls());
    this.registry = registry;
    this.decisions = decisions;
    ConnectHandler tunnels = new ConnectHandler(forwarder);
    tunnels.setIdleTimeout(EgressProxy.IDLE.toMillis());
    setHandler(tunnels);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws Exception {
    try {
      if (forwarder.hasSeen(request)) {
        throw new Problem(508, "loop", "this is a proxy; set it as one, and ask for another host");
      }
      Stream.of(request.getHttpURI().getAuthority(), request.getHeaders().get(HttpHeader.HOST))
          .filter(Objects::nonNull)
          .flatMap(host -> settings.restricted().ruleFor(host).stream())
          .findFirst()
          .ifPresent(rule -> decide(rule, request));
      return super.handle(request, response, callback);
    } catch (RuntimeException e) {
      refuse(Problem.of(e), response, callback);
      return true;
    }
  }

  private void decide(String rule, Request request) {
    try {
      request.setAttribute(Forwarder.SCREENED, screenedBody(request));
    } catch (RuntimeException e) {
      Problem problem = Problem.of(e);
      decisions.refused(rule, problem);
      throw problem;
    }
    decisions.allowed(rule);
  }

  private String screenedBody(Request request) {
    if (HttpMethod.CONNECT.is(request.getMethod())) {
      throw Refusal.TUNNEL.problem();
    }
    String body = Payload.read(request);
    List<String> values =
        subjects(request).distinct().flatMap(one -> registry.valuesOf(one).stream()).toList();
    turns.acquireUninterruptibly();
    try {
      Screen screen = new Screen(values);
      Optional<Refusal> refusal = screen.find(head(request)).or(() -> screen.find(body));
      if (refusal.isPresent()) {
        throw refusal.get().problem();
      }
      return body;
    } finally {
      turns.release();
    }
  }

  private Stream<Subject> subjects(Request request) {
    String tenant = own(request, TENANT).findFirst().orElse(settings.tenant());
    return Stream.concat(
        settings.subjects().stream().map(id -> Subject.of(settings.tenant(), id)),
        own(request, SUBJECT).map(id -> Subject.of(tenant, id)));
  }

  private static Stream<String> own(Request request, String header) {
    try {
      return request.getHeaders().getValuesList(header).stream()
          // Many clients can only join a repeated header's values.
          .flatMap(values -> Stream.of(values.split(",", -1)).map(String::strip))
          // A plus sign is common in e-mail addresses, and here stands for itself.
          .map(value -> URLDecoder.decode(utf8(value).replace("+", "%2B"), UTF_8))
          .toList()
          .stream();
    } catch (IllegalArgumentException e) {
      throw Problem.invalid(header, "must be percent-encoded");
    }
  }

  private static String head(Request request) {
    StringJoiner head = new StringJoiner(";\n");
    head.add(request.getMethod()).add(request.getHttpURI().asString());
    for (HttpField field : request.getHeaders()) {
      if (OWN_HEADERS.stream().noneMatch(field::is)) {
        // Clients write headers in either encoding.
        head.add(field.getName() + ": " + field.getValue()).add(utf8(field.getValue()));
      }
    }
    request.getHeaders().getValuesList(HttpHeader.AUTHORIZATION).stream()
        .map(BASIC_LOGIN::matcher)
        .filter(Matcher::matches)
        .forEach(login -> head.add(new String(Base64.getDecoder().decode(login.group(1)), UTF_8)));
    return head.toString();
  }

  /** Jetty reads a header's bytes as Latin-1. */
  private static String utf8(String value) {
    return new String(value.getBytes(ISO_8859_1), UTF_8);
  }

  private static void refuse(Problem problem, Response response, Callback callback) {

    response.setStatus(problem.status());
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, Problem.CONTENT_TYPE);
    response.write(true, ByteBuffer.wrap(problem.toJson()), callback);
  }
}
