package dev.lethe.console.http;

import dev.lethe.console.access.TokenRole;
import dev.lethe.console.mcp.ForensicsServer;
import dev.lethe.console.request.Problem;
import jakarta.servlet.Servlet;
import jakarta.servlet.ServletException;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Hands the MCP server the requests that have passed the gate. */
public final class McpRoutes {
  private final Servlet servlet;

  public McpRoutes(ForensicsServer server) {
    this.servlet = server.servlet();
  }

  public List<Route> routes() {
    return List.of(Route.post("/mcp", Set.of(TokenRole.AUDIT), this::forward));
  }

  /** Tells a client that there is no stream of the server's own messages, as MCP prescribes. */
  public static Route noStream() {
    return Route.get(
        "/mcp",
        Set.of(TokenRole.AUDIT),
        exchange -> {
          exchange.http().header("Allow", "POST");
          throw new Problem(405, "no-stream", "this MCP server only answers POST");
        });
  }

  private void forward(Exchange exchange) throws IOException, ServletException {
    exchange.http().attribute(ForensicsServer.TOKEN, exchange.token());
    servlet.service(exchange.http().req(), exchange.http().res());
  }
}
