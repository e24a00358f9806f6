package dev.lethe.console.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.EnumSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.eclipse.jetty.client.BytesRequestContent;
import org.eclipse.jetty.client.HttpClient;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpScheme;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.proxy.ProxyHandler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Sends requests on, and streams their answers back. */
final class Forwarder extends ProxyHandler {
  /** The attribute that holds the body of a request to a restricted host, as it was screened. */
  static final String SCREENED = "dev.lethe.screened";

  /** An answer can hold one for minutes, and the requests beyond these wait. */
  private static final int CONNECTIONS_PER_HOST = 1024;

  /** What curl and fetch leave as it is in a URL, and Jetty's client will not send. */
  private static final String RAW = "[\"<>\\\\^`{|}]|%(?!\\p{XDigit}{2})";

  private static final Pattern RAW_IN_QUERY = Pattern.compile(RAW);
  private static final Pattern RAW_IN_PATH = Pattern.compile(RAW + "|[\\[\\]]");

  private final boolean tls;

  Forwarder(boolean tls) {
    this.tls = tls;
    setViaHost("lethe-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
  }

  /** Says whether a request has been here before, as one does that is for the proxy itself. */
  boolean hasSeen(Request request) {
    return request.getHeaders().getValuesList(HttpHeader.VIA).stream()
        .anyMatch(via -> via.contains(getViaHost()));
  }

  @Override
  protected void configureHttpClient(HttpClient client) {
    super.configureHttpClient(client);
    client.setUserAgentField(null);
    client.setDefaultRequestContentType(null);
    client.setMaxConnectionsPerDestination(CONNECTIONS_PER_HOST);
    client.setMaxRequestHeadersSize(EgressProxy.MAX_HEADER_BYTES);
    client.setIdleTimeout(EgressProxy.IDLE.toMillis());
  }

  @Override
  protected HttpURI rewriteHttpURI(Request request) {
    HttpURI asked = request.getHttpURI();
    HttpURI.Mutable onward =
        HttpURI.build(asked)
            .path(encode(RAW_IN_PATH, asked.getPath()))
            .query(asked.getQuery() == null ? null : encode(RAW_IN_QUERY, asked.getQuery()));
    return tls && request.getAttribute(SCREENED) != null ? onward.scheme(HttpScheme.HTTPS) : onward;
  }

  private static String encode(Pattern raw, String text) {
    return raw.matcher(text).replaceAll(found -> URLEncoder.encode(found.group(), UTF_8));
  }

  /** Leaves out {@code Forwarded}, since a client's address is personal data too. */
  @Override
  protected void addProxyHeaders(Request request, org.eclipse.jetty.client.Request onward) {
    addViaHeader(request, onward);
  }

  @Override
  protected void sendProxyToServerRequest(
      Request request,
      org.eclipse.jetty.client.Request onward,
      Response response,
      Callback callback) {
    onward.headers(headers -> Inspector.OWN_HEADERS.forEach(headers::remove));
    // Only what was read goes on: not gzip's file name, nor bytes after its end, nor trailers.
    if (request.getAttribute(SCREENED) instanceof String body) {
      onward.headers(
          headers ->
              headers.remove(
                  EnumSet.of(
                      HttpHeader.CONTENT_ENCODING, HttpHeader.CONTENT_LENGTH, HttpHeader.EXPECT)));
      onward.body(
          body.isEmpty() ? null : new BytesRequestContent((String) null, body.getBytes(UTF_8)));
    }
    super.sendProxyToServerRequest(request, onward, response, callback);
  }
}
