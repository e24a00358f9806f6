package dev.lethe.embedded;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Sole use of a server's folder. The operating system releases it when the holder dies. */
final class FolderLock implements AutoCloseable {
  // Closing any channel on a file drops the whole process's lock on it, so a second attempt from
  // this process must be turned away before it opens one.
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path dir;
  private final FileChannel channel;

  private FolderLock(Path dir, FileChannel channel) {
    this.dir = dir;
    this.channel = channel;
  }

  /** Starts a server that keeps the lock, and closes it when it stops. */
  interface Start<T> {
    T with(FolderLock lock) throws Exception;
  }

  /** Takes a folder for a server, and gives it up again if the server does not start. */
  static <T> T start(String server, Path folder, Start<T> start) {
    try {
      FolderLock lock = acquire(folder);
      try {
        return start.with(lock);
      } catch (Exception e) {
        lock.close();
        throw e;
      }
    } catch (EmbeddedServerException e) {
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new EmbeddedServerException("interrupted while starting " + server, e);
    } catch (Exception e) {
      throw new EmbeddedServerException("cannot start " + server + " in " + folder + ": " + e, e);
    }
  }

  private static FolderLock acquire(Path folder) throws IOException {
    Path dir = Folders.ownerOnly(folder);
    if (!HELD.add(dir)) {
      throw inUse(dir);
    }
    try {
      FileChannel channel = FileChannel.open(dir.resolve("lock"), CREATE, WRITE);
      if (channel.tryLock() == null) {
        channel.close();
        throw inUse(dir);
      }
      return new FolderLock(dir, channel);
    } catch (IOException | RuntimeException e) {
      HELD.remove(dir);
      throw e;
    }
  }

  /** Returns the folder's real path. */
  Path dir() {
    return dir;
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(dir);
    }
  }

  private static EmbeddedServerException inUse(Path dir) {
    return new EmbeddedServerException(dir + " is in use by a running server: stop that one first");
  }
}
