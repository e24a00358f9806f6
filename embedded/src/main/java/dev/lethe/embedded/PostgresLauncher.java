package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Starts PostgreSQL's programs, which refuse to run as root, for any user. */
final class PostgresLauncher {
  private static final Path SETSID = Path.of("/usr/bin/setsid");

  private final Path binDir;
  private final Path log;
  private final List<String> prefix = new ArrayList<>();

  PostgresLauncher(Path binDir, Path log) {
    this.binDir = binDir;
    this.log = log;
    if (Files.isExecutable(SETSID)) {
      // Ctrl-C must reach the JVM alone, which stops the database after its users.
      prefix.add(SETSID.toString());
    }
    if (new UnixSystem().getUid() == 0) {
      // In a user namespace of its own the program is not root, yet its files are root's.
      prefix.addAll(List.of("unshare", "--user"));
    }
  }

  Path binDir() {
    return binDir;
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
}
