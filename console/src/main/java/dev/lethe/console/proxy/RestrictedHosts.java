package dev.lethe.console.proxy;

import dev.lethe.console.request.Problem;
import dev.lethe.core.LetheException;
import java.net.IDN;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.eclipse.jetty.util.HostPort;

/** The hosts that get no personal data, each with its subdomains and on every port. */
public final class RestrictedHosts {
  private static final String ALL = "*";
  private static final Pattern ADDRESS = Pattern.compile("[\\d.]+|\\[.*]");
  private static final Pattern NAME = Pattern.compile("[a-z0-9_:][a-z0-9_:.-]*");

  private final List<String> rules;

  /** Takes names, addresses, or {@code *} for every host. */
  public RestrictedHosts(List<String> hosts) {
    rules = hosts.stream().map(String::strip).map(RestrictedHosts::rule).toList();
  }

  /** Returns the rule that covers a host. Unlike the host, it is the operator's text. */
  Optional<String> ruleFor(String authority) {
    String host = canonical(authority);
    return rules.stream()
        .filter(rule -> rule.equals(ALL) || host.equals(rule) || host.endsWith("." + rule))
        .findFirst();
  }

  private static String rule(String host) {
    try {
      return host.equals(ALL) ? ALL : canonical(host);
    } catch (Problem e) {
      throw new LetheException(
          "cannot restrict '"
              + host
              + "': give a host such as example.com, which covers its subdomains");
    }
  }

  private static String canonical(String authority) {
    try {
      String host = IDN.toASCII(new HostPort(authority).getHost()).replaceFirst("\\.$", "");
      // An address has many spellings, such as 127.1 and [::ffff:7f00:1].
      String name =
          ADDRESS.matcher(host).matches()
              ? InetAddress.getAllByName(host)[0].getHostAddress()
              : host.toLowerCase(Locale.ROOT);
      if (NAME.matcher(name).matches()) {
        return name;
      }
    } catch (IllegalArgumentException | UnknownHostException e) {
      throw malformed();
    }
    throw malformed();
  }

  private static Problem malformed() {
    return new Problem(400, "invalid-host", "the request names no well-formed host");
  }
}
