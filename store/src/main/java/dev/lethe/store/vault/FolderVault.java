package dev.lethe.store.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Roots as owner-only files in a folder, read afresh for every call.
 *
 * <p>A live root is {@code <name>.root}. Destruction renames it to {@code <name>.root.dying},
 * overwrites it and unlinks it, so a crash half-way leaves a dying root that the next {@link
 * #destroy} finishes. A marker file tells the vault from an empty mount point. Other files are
 * ignored.
 */
public final class FolderVault implements Vault {
  private static final String MARKER = "lethe-vault";
  private static final Pattern KEY_FILE = Pattern.compile("[^.]+\\.root(\\.dying|\\.\\d+\\.tmp)?");

  private final Path dir;
  private final LongAdder calls = new LongAdder();

  /** Opens a vault whose folder exists. */
  public FolderVault(Path dir) {
    if (!Files.isDirectory(dir)) {
      throw new VaultUnavailableException("the vault folder " + dir + " is missing");
    }
    this.dir = dir;
  }

  /** Makes the folder if need be and opens it. For setting up only: a lost vault must stay lost. */
  public static FolderVault create(Path dir) {
    try {
      PrivateFiles.createFolder(dir);
      mark(dir);
    } catch (IOException e) {
      throw unavailable(dir, e);
    }
    return new FolderVault(dir);
  }

  @Override
  public void create(String root) {
    calls.increment();
    Path file = keyFile(root);
    byte[] key = Primitives.random(Secret.KEY_BYTES);
    byte[] stored = Roots.withVersion(key);
    try {
      mark(dir);
      if (Files.exists(dyingFile(root))) {
        throw new RootGoneException(root);
      }
      PrivateFiles.create(file, stored);
    } catch (IOException e) {
      throw unavailable(dir, e);
    } finally {
      Arrays.fill(key, (byte) 0);
      Arrays.fill(stored, (byte) 0);
    }
  }

  @Override
  public byte[] wrap(String root, Secret key) {
    try (Secret rootKey = read(root)) {
      return Roots.withVersion(rootKey.wrap(key, Roots.context(root)));
    }
  }

  @Override
  public Secret unwrap(String root, byte[] wrapped) {
    try (Secret rootKey = read(root)) {
      return rootKey.unwrap(Roots.withoutVersion(wrapped), Roots.context(root));
    }
  }

  @Override
  public void destroy(String root) {
    calls.increment();
    Path file = keyFile(Roots.destroyable(root));
    try {
      unlessGone(() -> Files.move(file, dyingFile(root), StandardCopyOption.ATOMIC_MOVE));
      PrivateFiles.sync(dir);
      for (Path copy : filesOf(root)) {
        unlessGone(() -> PrivateFiles.shred(copy));
      }
      PrivateFiles.sync(dir);
    } catch (IOException e) {
      throw unavailable(dir, e);
    }
  }

  @Override
  public RootState state(String root) {
    calls.increment();
    // Looked at before the listing, which could miss both names of a file that is being renamed.
    if (Files.exists(keyFile(root))) {
      return new RootState.Live();
    }
    List<Path> files = filesOf(root);
    if (files.contains(keyFile(root))) {
      return new RootState.Live();
    }
    return files.isEmpty() ? new RootState.Gone() : new RootState.Dying(Instant.now());
  }

  @Override
  public List<String> roots() {
    calls.increment();
    return Roots.listing(keyFiles().stream().map(FolderVault::rootOf));
  }

  @Override
  public long calls() {
    return calls.sum();
  }

  @Override
  public void close() {}

  private Secret read(String root) {
    calls.increment();
    Path file = keyFile(root);
    byte[] stored;
    try {
      stored = Files.readAllBytes(file);
    } catch (NoSuchFileException e) {
      requireMarker();
      throw new RootGoneException(root);
    } catch (IOException e) {
      throw unavailable(dir, e);
    }
    try {
      // If it was renamed meanwhile, these may be the zeroes of its destruction.
      if (Files.notExists(file)) {
        requireMarker();
        throw new RootGoneException(root);
      }
      return Secret.of(Roots.withoutVersion(stored));
    } finally {
      Arrays.fill(stored, (byte) 0);
    }
  }

  private List<Path> filesOf(String root) {
    return keyFiles().stream().filter(file -> rootOf(file).equals(root)).toList();
  }

  /** Lists drafts too: a crash in {@link #create} can leave one that holds the key. */
  private List<Path> keyFiles() {
    try (Stream<Path> files = Files.list(dir)) {
      requireMarker();
      return files
          .filter(file -> KEY_FILE.matcher(file.getFileName().toString()).matches())
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw unavailable(dir, e);
    }
  }

  private void requireMarker() {
    if (!Files.exists(dir.resolve(MARKER))) {
      throw new VaultUnavailableException(
          dir + " is not a vault, or is not mounted: it has no file named " + MARKER);
    }
  }

  private Path keyFile(String root) {
    return dir.resolve(Roots.checked(root) + ".root");
  }

  private Path dyingFile(String root) {
    return dir.resolve(root + ".root.dying");
  }

  private static String rootOf(Path file) {
    String name = file.getFileName().toString();
    return name.substring(0, name.indexOf('.'));
  }

  private static void mark(Path dir) throws IOException {
    if (!Files.exists(dir.resolve(MARKER))) {
      PrivateFiles.create(dir.resolve(MARKER), "lethe-vault/1\n".getBytes(UTF_8));
    }
  }

  private interface FileStep {
    void run() throws IOException;
  }

  private static void unlessGone(FileStep step) throws IOException {
    try {
      step.run();
    } catch (NoSuchFileException alreadyDone) {
      // An earlier or concurrent destroy got there first.
    }
  }

  private static VaultUnavailableException unavailable(Path dir, Exception cause) {
    return new VaultUnavailableException(
        "cannot use the vault folder " + dir + ": " + cause, cause);
  }
}
