package dev.lethe.console.http;

import dev.lethe.console.access.TokenRole;
import io.javalin.http.HandlerType;
import java.util.Set;

/**
 * One operation of the API.
 *
 * @param roles those of which a token needs one; none if the route is public
 */
public record Route(HandlerType method, String path, Set<TokenRole> roles, Handler handler) {
  static final Set<TokenRole> PUBLIC = Set.of();
  static final Set<TokenRole> OVERSEERS = Set.of(TokenRole.ERASE, TokenRole.AUDIT);

  /** Answers a call that has passed the gate. */
  public interface Handler {
    void handle(Exchange exchange) throws Exception;
  }

  static Route get(String path, Set<TokenRole> roles, Handler handler) {
    return new Route(HandlerType.GET, path, roles, handler);
  }

  static Route post(String path, Set<TokenRole> roles, Handler handler) {
    return new Route(HandlerType.POST, path, roles, handler);
  }
}
