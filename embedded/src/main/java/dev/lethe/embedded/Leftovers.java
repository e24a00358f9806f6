package dev.lethe.embedded;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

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
    if (!info.command().orElse("").matches(".*/(postgres|initdb)( \\(deleted\\))?")) {
      return false;
    }
    try {
      // On Linux the working folder also finds sessions, and a server whose folder was moved.
      if (Files.isSameFile(Path.of("/proc/" + process.pid() + "/cwd"), dataDir)) {
        return true;
      }
    } catch (IOException noProcOrExited) {
      // The arguments decide.
    }
    return List.of(info.arguments().orElse(new String[0])).contains(dataDir.toString());
  }
}
