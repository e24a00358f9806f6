package dev.lethe.cli;

import static dev.lethe.cli.RawHttp.concat;
import static dev.lethe.cli.RawHttp.gzip;
import static dev.lethe.cli.RawHttp.head;
import static dev.lethe.cli.RawHttp.outcome;
import static dev.lethe.cli.RawHttp.send;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.lethe.cli.api.Served;
import dev.lethe.console.proxy.EgressProxy;
import dev.lethe.console.proxy.RestrictedHosts;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.Backends;
import dev.lethe.store.drill.Faults;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import java.util.zip.DeflaterInputStream;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code lethe proxy} in a process of its own. One upstream is restricted as localhost, and not as
 * 127.0.0.1.
 */
@Timeout(120)
class ProxyTest {
  private static final InetSocketAddress ANY_PORT =
      new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
  private static final String ADDRESS = "alice@example.com";
  private static final int LIMIT = 4 << 20;
  private static final List<String> ARRIVED = new CopyOnWriteArrayList<>();

  @TempDir static Path scratch;
  private static Served served;
  private static Child proxy;
  private static int proxyPort;
  private static HttpServer upstream;
  private static String restricted;
  private static String free;

  @BeforeAll
  static void start() throws Exception {
    upstream = listen(HttpServer.create(ANY_PORT, 0));
    restricted = "localhost:" + upstream.getAddress().getPort();
    free = "127.0.0.1:" + upstream.getAddress().getPort();
    served =
        new Served(
            Map.of(
                "execution.checkpointing.interval", "50 ms", "lethe.log.anchor-interval", "20 ms"));
    Path config = ConfigFile.write(scratch, served.rig.options());
    proxy =
        Child.start(
            scratch,
            "proxy",
            "--port",
            0,
            "--restrict",
            "LocalHost",
            "--subject",
            "owner",
            "--config",
            config);
    served.rig.start(1);
    served.rig.await(
        "the proxy", () -> read(proxy.out()).endsWith("\n") || !proxy.process().isAlive());
    assertThat(read(proxy.out())).as(read(proxy.err())).isNotEmpty();
    proxyPort = URI.create(Call.json(read(proxy.out())).get("proxy").asText()).getPort();
  }

  @AfterAll
  static void stop() {
    proxy.close();
    upstream.stop(0);
    served.close();
  }

  @BeforeEach
  void forgetArrivals() {
    ARRIVED.clear();
  }

  @Test
  void anOrdinaryRequest_arrivesAsItWasRead_withoutTheProxysOwnHeaders() throws IOException {
    String body = "{\"at\":1798882200000,\"note\":\"café\",\"vector\":[0.4111111111111111,-0.25]}";
    byte[] packedAndMore = concat(gzip(body.getBytes(UTF_8)), ADDRESS.getBytes(UTF_8));

    assertThat(post(restricted, "/a%2Fb?q=1", body, "Lethe-Subject: " + ADDRESS)).isEqualTo("200");
    assertThat(post(restricted, "/a%2Fb?q=1", packedAndMore, "Content-Encoding: GZIP"))
        .isEqualTo("200");
    assertThat(send(proxyPort, head("GET", "http://" + restricted + "/", restricted)))
        .isEqualTo("200");
    String chunks = "2\r\nab\r\n1\r\nc\r\n0\r\nNote: " + ADDRESS + "\r\n\r\n";
    assertThat(send(proxyPort, chunked(chunks))).isEqualTo("200");

    assertThat(ARRIVED)
        .hasSize(4)
        .allSatisfy(
            seen ->
                assertThat(seen.toLowerCase(Locale.ROOT))
                    .doesNotContain("alice", "gzip", "forwarded"));
    assertThat(ARRIVED.subList(0, 2))
        .allMatch(seen -> seen.startsWith("/a%2Fb?q=1 ") && seen.endsWith(" " + body));
    assertThat(ARRIVED.get(3)).endsWith(" abc");
  }

  @Test
  void aLooseUrlALongHeaderOrADeflatedBody_isPassedOn() throws IOException {
    String token = "x".repeat(20_000);
    for (String host : List.of(restricted, free)) {
      assertThat(post(host, "/a[1];b?f={a|b}&c[]=9%", "", "Authorization: Bearer " + token))
          .isEqualTo("200");
    }
    byte[] deflated =
        new DeflaterInputStream(new ByteArrayInputStream("hello".getBytes(UTF_8))).readAllBytes();
    assertThat(post(restricted, "/", deflated, "Content-Encoding: deflate")).isEqualTo("200");

    assertThat(ARRIVED.subList(0, 2))
        .allMatch(seen -> seen.startsWith("/a%5B1%5D;b?f=%7Ba%7Cb%7D&c[]=9%25 "))
        .allMatch(seen -> seen.contains(token));
    assertThat(ARRIVED.get(2)).endsWith(" hello").doesNotContain("deflate");
  }

  @Test
  void anAnswer_reachesTheAgentBeforeItIsComplete() throws IOException {
    CompletableFuture<Boolean> received = new CompletableFuture<>();
    upstream.createContext(
        "/events",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write("data: first\n\n".getBytes(UTF_8));
          exchange.getResponseBody().flush();
          received.join();
          exchange.close();
        });
    try (Socket socket = new Socket(ANY_PORT.getAddress(), proxyPort)) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write(head("GET", "http://" + restricted + "/events", restricted));

      assertThat(new Scanner(socket.getInputStream(), UTF_8).findWithinHorizon("data: first", 0))
          .isNotNull();
    } finally {
      received.complete(true);
    }
  }

  @Test
  void personalData_isStoppedWhereverItIs_andLoggedWithoutIt() throws IOException {
    long before = refusalsLogged();

    assertThat(post(restricted, "/?to=alice%40example.com", "")).isEqualTo("451 email-address");
    String login = Base64.getEncoder().encodeToString((ADDRESS + ":pw").getBytes(UTF_8));
    assertThat(post(restricted, "/", "", "Authorization: Basic " + login))
        .isEqualTo("451 email-address");
    assertThat(post(restricted, "/", "", "X-Card: 4111 1111 1111 1111"))
        .isEqualTo("451 card-number");
    assertThat(post(restricted, "/", gzip("078-05-1120".getBytes(UTF_8)), "Content-Encoding: gzip"))
        .isEqualTo("451 social-security-number");
    assertThat(send(proxyPort, chunked("6\r\nalice@\r\nb\r\nexample.com\r\n0\r\n\r\n")))
        .isEqualTo("451 email-address");
    assertThat(post(restricted.replace("localhost", "LOCALHOST."), "/", ADDRESS))
        .isEqualTo("451 email-address");
    assertThat(ARRIVED).isEmpty();

    served.rig.await("the decisions", () -> refusalsLogged() >= before + 5);
    assertThat(read(proxy.err()))
        .contains("Proxy request: host=localhost outcome=card-number")
        .doesNotContain("alice", "4111 1111", "41111111", "078-05");
  }

  @Test
  void whatCannotBeRead_isRefused() throws IOException {
    byte[] packed = gzip(ADDRESS.getBytes(UTF_8));
    assertThat(
            List.of(
                post(restricted, "/", packed),
                post(restricted, "/", Arrays.copyOf(packed, 15), "Content-Encoding: gzip"),
                post(restricted, "/", "abc", "Content-Encoding: br"),
                post(restricted, "/", ADDRESS.getBytes(UTF_16LE)),
                post(restricted, "/", "abc", "Content-Type: text/plain; Charset=UTF-7")))
        .containsOnly("451 undecodable");
    assertThat(post(restricted, "/", gzip(new byte[4 * LIMIT]), "Content-Encoding: gzip"))
        .isEqualTo("451 too-large");
    assertThat(
            send(
                proxyPort,
                head(
                    "POST",
                    "http://" + restricted + "/",
                    restricted,
                    "Content-Length: " + (LIMIT + 1))))
        .isEqualTo("451 too-large");
    assertThat(send(proxyPort, head("CONNECT", restricted, restricted))).isEqualTo("451 tunnel");
    assertThat(post(restricted, "/", "", "Lethe-Subject: 100%")).isEqualTo("400 invalid-field");
    assertThat(post("127.0.0.1:" + proxyPort, "/", "")).isEqualTo("508 loop");
    assertThat(ARRIVED).isEmpty();
  }

  @Test
  void anotherHost_getsAnythingAndTunnels() throws IOException {
    assertThat(post(free, "/", ADDRESS, "Lethe-Subject: dana")).isEqualTo("200");
    try (Socket tunnel = new Socket(ANY_PORT.getAddress(), proxyPort)) {
      tunnel
          .getOutputStream()
          .write(("CONNECT " + free + " HTTP/1.1\r\nHost: " + free + "\r\n\r\n").getBytes(UTF_8));
      assertThat(outcome(tunnel)).isEqualTo("200");
      tunnel.getOutputStream().write(head("GET", "/inside", free));
      assertThat(outcome(tunnel)).isEqualTo("200");
    }
    assertThat(ARRIVED.get(0)).endsWith(ADDRESS).doesNotContain("dana");
    assertThat(ARRIVED.get(1)).startsWith("/inside");
  }

  @Test
  void registeredValues_holdForTheirPersonUntilTheErasure() throws IOException {
    String named = "Lethe-Subject: zo%C3%AB+1";
    served.admin.commands(
        "[{'type':'write','subject':'zoë+1','metadata':{'lethe.protect':['Zoë Quill']}},"
            + "{'type':'write','subject':'owner','metadata':{'lethe.protect':'12 Elm Row'}}]");
    assertThat(post(restricted, "/", "z o e  q u i l l", named)).isEqualTo("451 registered-value");
    assertThat(post(restricted, "/", "", named, "X-Name: Zoë Quill"))
        .isEqualTo("451 registered-value");
    assertThat(post(restricted, "/", "Zoë Quill", "Lethe-Subject: bo, zo%C3%AB+1"))
        .isEqualTo("451 registered-value");
    assertThat(post(restricted, "/12-elm-row", "")).isEqualTo("451 registered-value");
    assertThat(post(restricted, "/", "Zoë Quill", named, "Lethe-Tenant: other")).isEqualTo("200");

    served.admin.commands("{'type':'restrict','subject':'zoë+1'}");
    assertThat(post(restricted, "/", "hello", named)).isEqualTo("423 restricted");
    served.admin.commands("{'type':'erase','subject':'zoë+1'}");
    assertThat(post(restricted, "/", "Zoë Quill", named)).isEqualTo("200");
    assertThat(ARRIVED).hasSize(2);
    assertThat(read(proxy.err())).doesNotContain("Quill", "zoë", "elm");
  }

  @Test
  void whileTheDatabaseIsClosed_aRequestAboutAPersonIsRefusedAndOthersPass() throws IOException {
    AtomicBoolean closed = new AtomicBoolean(true);
    Backends backends =
        Faults.around(
            Backends.class,
            served.rig.backends(),
            (method, arguments, call) -> {
              if (method.equals("connect") && closed.get()) {
                // Closed for maintenance. A lost connection ends alike, after 30 seconds of tries.
                throw new SQLException("database is not currently accepting connections", "55000");
              }
              return call.proceed();
            });
    var settings =
        new EgressProxy.Settings(
            "127.0.0.1", 0, new RestrictedHosts(List.of("localhost")), List.of(), "", false);
    String url = "http://" + restricted + "/";
    byte[] named = head("GET", url, restricted, "Lethe-Subject: dana");

    try (EgressProxy other = new EgressProxy(backends, settings)) {
      int port = other.url().getPort();
      assertThat(send(port, named)).isEqualTo("503 unavailable");
      assertThat(ARRIVED).isEmpty();
      assertThat(send(port, head("GET", url, restricted))).isEqualTo("200");

      closed.set(false);
      assertThat(send(port, named)).isEqualTo("200");
    }
  }

  @Test
  void withTls_aRequestReachesOnlyAServerWhoseCertificateIsTrusted() throws Exception {
    Path keys = scratch.resolve("keys.p12");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/keytool", "-keystore", keys.toString()));
    keytool.addAll(
        List.of(
            "-genkeypair -keyalg EC -storepass secret -dname CN=localhost -ext san=dns:localhost"
                .split(" ", -1)));
    assertThat(new ProcessBuilder(keytool).start().waitFor()).isZero();
    SslContextFactory.Server tls = new SslContextFactory.Server();
    tls.setKeyStorePath(keys);
    tls.setKeyStorePassword("secret");
    tls.start();
    HttpsServer secure = HttpsServer.create(ANY_PORT, 0);
    secure.setHttpsConfigurator(new HttpsConfigurator(tls.getSslContext()));
    String host = "localhost:" + listen(secure).getAddress().getPort();
    try {
      assertThat(overTls(host)).isEqualTo("502");
      System.setProperty("javax.net.ssl.trustStore", keys.toString());
      System.setProperty("javax.net.ssl.trustStorePassword", "secret");
      assertThat(overTls(host)).isEqualTo("200");
      assertThat(ARRIVED).hasSize(1);
    } finally {
      System.clearProperty("javax.net.ssl.trustStore");
      System.clearProperty("javax.net.ssl.trustStorePassword");
      secure.stop(0);
    }
  }

  @Test
  void theExample_printsWhatItSetsOutToShow() throws Exception {
    System.setProperty("proxy.port", String.valueOf(proxyPort));
    assertThat(Example.run("proxy", served))
        .containsExactly(
            "200 Order 1207 is late", "451 Ask bo [at] example [dot] com", "451 Call alice quill");
  }

  private static long refusalsLogged() {
    return served.rig.entries(Entry.Ruled.class).stream()
        .filter(
            entry ->
                entry.action().equals("proxy.localhost")
                    && entry.verdict().equals("personal-data")
                    && entry.arguments() == null)
        .count();
  }

  private static String overTls(String host) throws IOException {
    var settings =
        new EgressProxy.Settings(
            "127.0.0.1", 0, new RestrictedHosts(List.of("localhost")), List.of(), "", true);
    try (EgressProxy other = new EgressProxy(served.rig.backends(), settings)) {
      return send(other.url().getPort(), head("GET", "http://" + host + "/", host));
    }
  }

  private static HttpServer listen(HttpServer server) {
    server.createContext(
        "/",
        exchange -> {
          String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
          ARRIVED.add(
              exchange.getRequestURI()
                  + " "
                  + exchange.getRequestHeaders().entrySet()
                  + " "
                  + body);
          exchange.sendResponseHeaders(200, -1);
          exchange.close();
        });
    server.start();
    return server;
  }

  private static String post(String host, String path, String body, String... headers)
      throws IOException {
    return post(host, path, body.getBytes(UTF_8), headers);
  }

  private static String post(String host, String path, byte[] body, String... headers)
      throws IOException {
    String[] all =
        Stream.concat(Stream.of(headers), Stream.of("Content-Length: " + body.length))
            .toArray(String[]::new);
    return send(proxyPort, concat(head("POST", "http://" + host + path, host, all), body));
  }

  private static byte[] chunked(String chunks) {
    return concat(
        head("POST", "http://" + restricted + "/", restricted, "Transfer-Encoding: chunked"),
        chunks.getBytes(UTF_8));
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
