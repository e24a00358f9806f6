package dev.lethe.console.access;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Subject;
import java.io.IOException;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What the holder of a token may do. It does not contain the secret.
 *
 * @param name appears in the server's log, so it should name a program or a post and not a person
 * @param tenant empty for the default tenant, and null for all tenants
 */
public record Token(String name, Set<TokenRole> roles, @Nullable String tenant) {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{1,64}");

  public Token {
    if (!NAME.matcher(name).matches() || roles.isEmpty()) {
      throw new LetheException("a token needs a role, and a name that matches " + NAME);
    }
    roles = Collections.unmodifiableSet(new TreeSet<>(roles));
    tenant = tenant == null ? null : Subject.canonicalTenant(tenant);
  }

  /** Returns the tenant of a request that names none. */
  public String homeTenant() {
    return tenant == null ? "" : tenant;
  }

  /** Refuses another tenant's subject, without looking whether there is one. */
  public Subject admit(Subject subject) {
    if (tenant != null && !tenant.equals(subject.tenant())) {
      throw new Problem(403, "wrong-tenant", "this token is for another tenant");
    }
    return subject;
  }

  /** Returns the subject that a request's {@code subject} and {@code tenant} name. */
  public Subject subject(Body body) {
    return subjectWithId(body, body.identifier("subject"));
  }

  /** As {@link #subject(Body)}, for a request that need not name one. */
  public Subject subject(Body body, String fallback) {
    return body.has("subject") ? subject(body) : subjectWithId(body, fallback);
  }

  private Subject subjectWithId(Body body, String id) {
    return admit(Subject.of(body.has("tenant") ? body.identifier("tenant") : homeTenant(), id));
  }

  /** Refuses a token that has none of these roles. */
  public void requireAny(Set<TokenRole> wanted) {
    if (Collections.disjoint(roles, wanted)) {
      String names =
          wanted.stream().sorted().map(TokenRole::toString).collect(Collectors.joining(" or "));
      throw new Problem(403, "wrong-role", "this needs a token with the role " + names);
    }
  }

  public void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField("name", name);
    Json.writeStrings(out, "roles", roles.stream());
    out.writeBooleanField("allTenants", tenant == null);
    if (tenant != null) {
      out.writeStringField("tenant", tenant);
    }
  }
}
