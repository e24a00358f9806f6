package dev.lethe.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Stops the PostgreSQL processes that a killed run left working on a data folder.
 *
 * <p>{@code postmaster.pid} proves nothing: its number may have been reused, and in a copy of the
 * folder it names the original's server. A process counts only if it is one of PostgreSQL's
 * programs and was given this folder or works in it.
 */
final class Leftovers {
  private static final Duration GRACE = Duration.ofSeconds(10);

  private Leftovers() {}

  /** The caller holds the folder's lock, so no live JVM owns these processes. */
  static void stop(Path dataDir) throws InterruptedException {
    long start = System.nanoTime();
    for (List<ProcessHandle> left = find(dataDir); !left.isEmpty(); left = find(dataDir)) {
      Duration waited = Duration.ofNanos(System.nanoTime() - start);
      if (waited.compareTo(GRACE.multipliedBy(2)) > 0) {
        throw new EmbeddedServerException(
            "process " + left.get(0).pid() + " still uses " + dataDir + " and cannot be stopped");
      }
      // SIGTERM to the server and its sessions is a clean shutdown, which spares a recovery.
      left.forEach(
          waited.compareTo(GRACE) < 0 ? ProcessHandle::destroy : ProcessHandle::destroyForcibly);
      Thread.sleep(20);
    }
  }

  private static List<ProcessHandle> find(Path dataDir) {
    return ProcessHandle.allProcesses().filter(process -> uses(process, dataDir)).toList();
  }

  private static boolean uses(ProcessHandle process, Path dataDir) {
    ProcessHandle.Info info = process.info();
    if (info.command().isEmpty()) {
      // Root in a container may not inspect another user's process beyond its command line.
      return startedOn(info, dataDir);
    }
    return info.command().get().matches(".*/(postgres|initdb)( \\(deleted\\))?")
        && (worksIn(process, dataDir) || startedOn(info, dataDir));
  }

  private static boolean startedOn(ProcessHandle.Info info, Path dataDir) {
    return info.commandLine()
        .orElse("")
        .matches(".*/(postgres|initdb) -D " + Pattern.quote(dataDir.toString()) + " --.*");
  }

  /** On Linux this also finds sessions, and a server whose folder was moved. */
  private static boolean worksIn(ProcessHandle process, Path dataDir) {
    try {
      return Files.isSameFile(Path.of("/proc/" + process.pid() + "/cwd"), dataDir);
    } catch (IOException noProcOrExited) {
      return false;
    }
  }
}
