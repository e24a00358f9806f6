package dev.lethe.console.mcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonIncludeProperties;
import com.fasterxml.jackson.core.type.TypeReference;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Limits;
import io.modelcontextprotocol.common.McpTransportContext;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.McpSyncServer;
import io.modelcontextprotocol.server.transport.HttpServletStatelessServerTransport;
import io.modelcontextprotocol.server.transport.StdioServerTransportProvider;
import io.modelcontextprotocol.spec.McpSchema.CallToolRequest;
import io.modelcontextprotocol.spec.McpSchema.CallToolResult;
import io.modelcontextprotocol.spec.McpSchema.Tool;
import io.modelcontextprotocol.spec.McpSchema.ToolAnnotations;
import jakarta.servlet.Servlet;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Offers the tools over MCP's two transports, and logs each call. */
public final class ForensicsServer {
  /** The attribute of an HTTP request that holds the caller's {@link Token}. */
  public static final String TOKEN = "dev.lethe.token";

  private static final Logger LOG = LoggerFactory.getLogger(ForensicsServer.class);
  private static final McpJsonMapper MAPPER =
      new JacksonMcpJsonMapper(Body.JSON.copy().addMixIn(Throwable.class, WithoutTrace.class));
  private static final String NAME = "lethe-forensics";
  private static final String VERSION = "1";
  private static final String INSTRUCTIONS =
      "Read-only checks of Lethe's erasures. To verify one, call subject_status, check_certificate,"
          + " confirm_key_destroyed and verify_log. Only the stage 'final' means unrecoverable.";

  /** Whoever can start the process holds its credentials, and so needs no token. */
  private static final Token LOCAL = new Token("stdio", Set.of(TokenRole.AUDIT), null);

  /** The SDK answers a malformed request with its whole exception. */
  @JsonIncludeProperties("jsonRpcError")
  private interface WithoutTrace {}

  record Definition(String name, String description, Map<String, Object> inputSchema) {
    Tool tool() {
      return Tool.builder(name, inputSchema)
          .description(description)
          .annotations(ToolAnnotations.builder().readOnlyHint(true).openWorldHint(false).build())
          .build();
    }

    List<String> arguments() {
      return Body.JSON
          .valueToTree(inputSchema)
          .path("properties")
          .propertyStream()
          .map(Map.Entry::getKey)
          .toList();
    }
  }

  private final Forensics forensics;

  public ForensicsServer(Forensics forensics) {
    this.forensics = forensics;
  }

  /** Returns streamable HTTP without sessions, so that any server can take any request. */
  public Servlet servlet() {
    HttpServletStatelessServerTransport transport =
        HttpServletStatelessServerTransport.builder()
            .jsonMapper(MAPPER)
            .messageEndpoint("/mcp")
            .maxRequestSize(Limits.JSON_BYTES)
            .contextExtractor(
                http -> McpTransportContext.create(Map.of(TOKEN, http.getAttribute(TOKEN))))
            .build();
    // The SDK's own check of arguments would skip the log, and quote them.
    McpServer.StatelessSyncSpecification server =
        McpServer.sync(transport)
            .jsonMapper(MAPPER)
            .serverInfo(NAME, VERSION)
            .instructions(INSTRUCTIONS)
            .validateToolInputs(false)
            .immediateExecution(true);
    for (Definition tool : definitions()) {
      server.toolCall(
          tool.tool(), (context, request) -> call(tool, (Token) context.get(TOKEN), request));
    }
    server.build();
    return transport;
  }

  /** Serves one client until its input ends. */
  public void serve(InputStream in, OutputStream out) {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    InputStream watched =
        new FilterInputStream(in) {
          @Override
          public int read(byte[] bytes, int offset, int length) throws IOException {
            int count = super.read(bytes, offset, length);
            if (count < 0) {
              ended.complete(true);
            }
            return count;
          }
        };
    McpServer.SyncSpecification<?> server =
        McpServer.sync(new StdioServerTransportProvider(MAPPER, watched, out, Limits.JSON_BYTES))
            .jsonMapper(MAPPER)
            .serverInfo(NAME, VERSION)
            .instructions(INSTRUCTIONS)
            .validateToolInputs(false)
            .immediateExecution(true);
    for (Definition tool : definitions()) {
      server.toolCall(tool.tool(), (exchange, request) -> call(tool, LOCAL, request));
    }
    McpSyncServer running = server.build();
    ended.join();
    running.closeGracefully();
  }

  /** Logs no argument, since one may be a person's id. */
  private CallToolResult call(Definition tool, Token token, CallToolRequest request) {
    long startNanos = System.nanoTime();
    String outcome = "answered";
    try {
      byte[] arguments =
          Body.JSON.writeValueAsBytes(Objects.requireNonNullElse(request.arguments(), Map.of()));
      byte[] answer =
          Json.object(forensics.call(tool.name(), token, Body.parse(arguments, tool.arguments())));
      return CallToolResult.builder()
          .addTextContent(new String(answer, UTF_8))
          .isError(false)
          .build();
    } catch (IOException | RuntimeException e) {
      Problem problem = Problem.of(e);
      outcome = problem.code();
      return CallToolResult.builder()
          .addTextContent(outcome + ": " + problem.getMessage())
          .isError(true)
          .build();
    } finally {
      LOG.info(
          "MCP call: tool={} token={} outcome={} ms={}",
          tool.name(),
          token.name(),
          outcome,
          TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos));
    }
  }

  private static List<Definition> definitions() {
    try (InputStream in =
        ForensicsServer.class.getResourceAsStream("/dev/lethe/console/mcp-tools.json")) {
      return Body.JSON.readValue(in, new TypeReference<List<Definition>>() {});
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
