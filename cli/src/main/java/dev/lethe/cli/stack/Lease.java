package dev.lethe.cli.stack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.LetheException;
import dev.lethe.store.Pause;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * One process's use of the stack in a folder: as its owner, who starts and stops it, or as a guest.
 *
 * <p>Both are locks on one file, which the system releases when a process dies. An owner who was
 * only there for one call waits for its guests before it stops the stack.
 */
public final class Lease implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long OWNER_BYTE = 0;
  private static final long GUEST_BYTE = 1;

  /** What an owner leaves for guests, in a file that only its user can read. */
  record Invitation(long pid, Level level, boolean lasting, Map<String, String> options) {}

  private enum Use {
    SHARED,
    EXCLUSIVE,
    THROW_AWAY
  }

  private final DataFolder folder;
  private final FileChannel locks;
  private final boolean deleteAfter;
  private final AutoCloseable atShutdown = this::stop;
  private Map<String, String> options = Map.of();
  private @Nullable EmbeddedStack stack;
  private boolean owning;
  private volatile boolean stopping;

  private Lease(DataFolder folder, boolean deleteAfter) throws IOException {
    this.folder = folder;
    this.deleteAfter = deleteAfter;
    if (!Files.isDirectory(folder.root())) {
      PrivateFiles.createFolder(folder.root());
    }
    PrivateFiles.createFolder(folder.run());
    locks =
        FileChannel.open(
            folder.run().resolve("lock"),
            StandardOpenOption.CREATE,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE);
  }

  /** Joins the stack that runs in a folder, or starts one for this call. */
  public static Lease forCall(DataFolder folder, Level level) {
    return acquire(folder, level, EmbeddedStack.Settings.FOR_A_CALL, Use.SHARED);
  }

  /** Starts a stack, and refuses if {@code lethe up} runs one there. */
  public static Lease exclusive(DataFolder folder, Level level, EmbeddedStack.Settings settings) {
    return acquire(folder, level, settings, Use.EXCLUSIVE);
  }

  /** Starts a stack whose folder is deleted when it stops. */
  public static Lease throwAway(DataFolder folder, EmbeddedStack.Settings settings) {
    return acquire(folder, Level.JOB, settings, Use.THROW_AWAY);
  }

  public Map<String, String> options() {
    return options;
  }

  public boolean isOwner() {
    return stack != null;
  }

  public EmbeddedStack stack() {
    return requireNonNull(stack);
  }

  /** Throws the reason if this process's own job has stopped. */
  public void checkJob() {
    if (stack != null && !stopping) {
      stack.checkJob();
    }
  }

  @Override
  public void close() {
    try (locks) {
      if (owning && !stopping) {
        try (FileLock unusedNoGuests = locks.lock(GUEST_BYTE, 1, false)) {
          stop();
        }
        Shutdown.remove(atShutdown);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Lease acquire(
      DataFolder folder, Level level, EmbeddedStack.Settings settings, Use use) {
    try {
      Lease lease = new Lease(folder, use == Use.THROW_AWAY);
      try {
        for (int tries = 1;
            !lease.tryOwn(level, settings) && !lease.tryJoin(level, use == Use.SHARED);
            tries++) {
          if (tries == 25) {
            System.err.println("Waiting for another lethe call that uses " + folder.root());
          }
          Pause.sleep(Duration.ofMillis(200));
        }
      } catch (IOException | RuntimeException e) {
        lease.close();
        throw e;
      }
      return lease;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Synchronized, so that a signal during the start waits for it and then stops what started. */
  private synchronized boolean tryOwn(Level level, EmbeddedStack.Settings settings)
      throws IOException {
    if (locks.tryLock(OWNER_BYTE, 1, false) == null) {
      return false;
    }
    withdraw();
    owning = true;
    Shutdown.add(atShutdown);
    stack = EmbeddedStack.start(folder, level, settings);
    options = stack.options();
    Invitation invitation =
        new Invitation(ProcessHandle.current().pid(), level, settings.lasting(), options);
    PrivateFiles.replace(invitation(), JSON.writeValueAsBytes(invitation));
    if (settings.lasting()) {
      PrivateFiles.replace(folder.endpoints(), JSON.writeValueAsBytes(stack.endpoints()));
    }
    return true;
  }

  private boolean tryJoin(Level level, boolean mayJoin) throws IOException {
    FileLock guest = locks.lock(GUEST_BYTE, 1, true);
    Invitation invitation;
    try {
      invitation = JSON.readValue(Files.readAllBytes(invitation()), Invitation.class);
    } catch (NoSuchFileException stillStarting) {
      guest.release();
      return false;
    }
    if (ProcessHandle.of(invitation.pid()).isPresent()) {
      if (mayJoin && invitation.level().includes(level)) {
        options = invitation.options();
        return true;
      }
      if (invitation.lasting()) {
        throw new LetheException(
            "`lethe up` runs in "
                + folder.root()
                + " as process "
                + invitation.pid()
                + "; stop it first");
      }
    }
    guest.release();
    return false;
  }

  private synchronized void stop() throws IOException {
    if (!stopping) {
      stopping = true;
      withdraw();
      if (stack != null) {
        stack.close();
      }
      if (deleteAfter) {
        FileUtils.deleteDirectory(folder.root().toFile());
      }
    }
  }

  private void withdraw() throws IOException {
    Files.deleteIfExists(invitation());
    Files.deleteIfExists(folder.endpoints());
  }

  private Path invitation() {
    return folder.run().resolve("stack.json");
  }
}
