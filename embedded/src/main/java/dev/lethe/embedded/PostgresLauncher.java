package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Starts PostgreSQL's programs, which refuse to run as root, for any user. */
final class PostgresLauncher {
  private static final Path SETSID = Path.of("/usr/bin/setsid");
  private static final int NOBODY = 65534;

  /** In a user namespace of its own the program is not root, yet its files stay root's. */
  private static final List<String> IN_USER_NAMESPACE = List.of("unshare", "--user");

  /** Docker forbids user namespaces. One capability lets another user into root's folders. */
  private static final List<String> AS_NOBODY =
      List.of(
          "setpriv",
          "--reuid=" + NOBODY,
          "--regid=" + NOBODY,
          "--clear-groups",
          "--securebits=+no_setuid_fixup",
          "--inh-caps=+dac_override",
          "--ambient-caps=+dac_override");

  private final Path binDir;
  private final Path log;
  private final List<String> prefix = new ArrayList<>();
  private final int owner;

  PostgresLauncher(Path binDir, Path log) throws IOException, InterruptedException {
    this.binDir = binDir;
    this.log = log;
    if (Files.isExecutable(SETSID)) {
      // Ctrl-C must reach the JVM alone, which stops the database after its users.
      prefix.add(SETSID.toString());
    }
    // A new file bears this user's id.
    Files.deleteIfExists(log);
    int uid = uid(Files.createFile(log));
    if (uid != 0) {
      owner = uid;
    } else if (works(IN_USER_NAMESPACE)) {
      prefix.addAll(IN_USER_NAMESPACE);
      owner = 0;
    } else if (works(AS_NOBODY)) {
      prefix.addAll(AS_NOBODY);
      owner = NOBODY;
    } else {
      throw new EmbeddedServerException(
          "PostgreSQL refuses to run as root, and neither unshare nor setpriv works here: run Lethe as another user");
    }
  }

  /**
   * Gives a copied or restored data folder the owner and permissions that PostgreSQL insists on.
   */
  void adopt(Path dataDir) throws IOException {
    Folders.ownerOnly(dataDir);
    if (uid(dataDir) != owner) {
      try (Stream<Path> tree = Files.walk(dataDir)) {
        // The folder itself comes last, so that an interrupted change is taken up again.
        for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.setAttribute(path, "unix:uid", owner, LinkOption.NOFOLLOW_LINKS);
        }
      }
    }
  }

  /** Each prefix replaces itself with the next, so the process returned is the program's own. */
  Process start(String program, List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.add(binDir.resolve(program).toString());
    command.addAll(arguments);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(binDir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
    // The caller's PGPORT, PGDATA or locale are meant for some other server.
    builder.environment().keySet().removeIf(name -> name.startsWith("PG"));
    builder.environment().put("LC_ALL", "C");
    return builder.start();
  }

  /** Returns an error that quotes the last thing the programs said. */
  EmbeddedServerException failure(String what) throws IOException {
    List<String> lines = new String(Files.readAllBytes(log), UTF_8).lines().toList();
    List<String> last = lines.subList(Math.max(0, lines.size() - 5), lines.size());
    return new EmbeddedServerException(what + "; " + log + " ends:\n" + String.join("\n", last));
  }

  private static int uid(Path path) throws IOException {
    return (Integer) Files.getAttribute(path, "unix:uid");
  }

  private static boolean works(List<String> prefix) throws InterruptedException {
    try {
      return new ProcessBuilder(Stream.concat(prefix.stream(), Stream.of("true")).toList())
              .start()
              .waitFor()
          == 0;
    } catch (IOException notInstalled) {
      return false;
    }
  }
}
