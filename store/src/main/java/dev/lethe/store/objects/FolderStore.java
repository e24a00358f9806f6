package dev.lethe.store.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.lethe.core.LetheException;
import dev.lethe.core.merkle.Tile;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Objects as plain files, safe among several processes. Nothing locks them: whoever can write to
 * the folder can delete them.
 *
 * <p>Bytes are flushed in {@code .tmp/} and then given their name by a hard link, which fails if
 * the name is taken. A name that gains a second version keeps them all in {@code .versions/}.
 */
public final class FolderStore implements ObjectStore {
  private static final String FIRST = "0";

  private final Path root;
  private final Workers workers = new Workers();
  private final Requests.Counter requests = new Requests.Counter();

  /** The folder is made by the first write. */
  public FolderStore(Path root) {
    this.root = root.toAbsolutePath().normalize();
  }

  @Override
  public String put(String name, byte[] bytes) {
    Path file = file(name);
    return withFlushed(
        name,
        bytes,
        temporary -> {
          if (link(file, temporary)) {
            syncFolders(List.of(file));
            return FIRST;
          }
          link(kept(name, FIRST), file);
          int version = 1;
          while (!link(kept(name, Integer.toString(version)), temporary)) {
            version++;
          }
          syncFolders(List.of(kept(name, FIRST)));
          Files.move(temporary, file, ATOMIC_MOVE);
          syncFolders(List.of(file));
          return Integer.toString(version);
        });
  }

  @Override
  public Optional<String> claim(String name, byte[] bytes) {
    Path file = file(name);
    return withFlushed(
        name,
        bytes,
        temporary -> {
          boolean ours = !Files.exists(kept(name, FIRST)) && link(file, temporary);
          // Also when the file was there: its writer may have died before this step.
          syncFolders(List.of(file));
          return ours || Arrays.equals(get(name, FIRST, bytes.length + 1), bytes)
              ? Optional.of(FIRST)
              : Optional.empty();
        });
  }

  @Override
  public List<Tile> createAll(List<Tile> objects) {
    List<Tile> refused = workers.refused(objects, object -> show(object.path(), object.bytes()));
    try {
      syncFolders(objects.stream().map(object -> file(object.path())).toList());
    } catch (IOException e) {
      throw failure("flush", "", e);
    }
    return refused;
  }

  @Override
  public void replace(String name, String text) {
    Path file = file(name);
    withFlushed(
        name,
        text.getBytes(UTF_8),
        temporary -> {
          Files.createDirectories(file.getParent());
          Files.move(temporary, file, ATOMIC_MOVE);
          syncFolders(List.of(file));
          return file;
        });
  }

  @Override
  public byte[] get(String name, String versionId, int maxBytes) {
    requests.gets.increment();
    // The plain file is read first: it stops being the first version only after that is kept.
    Optional<byte[]> plain =
        versionId.equals(FIRST) ? read(file(name), maxBytes) : Optional.empty();
    return read(kept(name, versionId), maxBytes)
        .or(() -> plain)
        .orElseThrow(() -> new LetheException(file(name) + " has no version " + versionId));
  }

  @Override
  public Optional<byte[]> current(String name, int maxBytes) {
    requests.gets.increment();
    return read(file(name), maxBytes);
  }

  @Override
  public List<String> versions(String name) {
    requests.lists.increment();
    List<String> ids = new ArrayList<>();
    while (Files.exists(kept(name, Integer.toString(ids.size())))) {
      ids.add(Integer.toString(ids.size()));
    }
    // Opening it tells a file that is absent from one that cannot be read.
    return ids.isEmpty() && read(file(name), 0).isPresent() ? List.of(FIRST) : ids;
  }

  @Override
  public List<String> list(String prefix, String after) {
    requests.lists.increment();
    List<String> names = new ArrayList<>();
    try {
      String folder = Names.checkPrefix(prefix).substring(0, prefix.lastIndexOf('/') + 1);
      collect(folder, prefix, after, names);
    } catch (IOException e) {
      throw failure("list", prefix, e);
    }
    Collections.sort(names);
    return names;
  }

  @Override
  public Requests requests() {
    return requests.snapshot();
  }

  @Override
  public void close() {
    workers.close();
  }

  @Override
  public String toString() {
    return root.toString();
  }

  private void collect(String folder, String prefix, String after, List<String> names)
      throws IOException {
    if (Files.notExists(root.resolve(folder))) {
      return;
    }
    try (DirectoryStream<Path> children = Files.newDirectoryStream(root.resolve(folder), "[!.]*")) {
      for (Path child : children) {
        boolean isFolder = Files.isDirectory(child);
        String name = folder + child.getFileName() + (isFolder ? "/" : "");
        boolean wanted = name.compareTo(after) > 0 || (isFolder && after.startsWith(name));
        if (wanted && name.startsWith(prefix)) {
          if (isFolder) {
            collect(name, prefix, after, names);
          } else {
            names.add(name);
          }
        }
      }
    }
  }

  private boolean show(String name, byte[] bytes) {
    Path file = file(name);
    return withFlushed(name, bytes, temporary -> link(file, temporary)) || shows(name, bytes);
  }

  private interface Naming<T> {
    T apply(Path temporary) throws IOException;
  }

  private <T> T withFlushed(String name, byte[] bytes, Naming<T> naming) {
    requests.puts.increment();
    try {
      Path temporary = folder(root.resolve(".tmp")).resolve(UUID.randomUUID().toString());
      try {
        Files.write(temporary, bytes);
        PrivateFiles.sync(temporary);
        return naming.apply(temporary);
      } finally {
        Files.deleteIfExists(temporary);
      }
    } catch (IOException e) {
      throw failure("write", name, e);
    }
  }

  private static boolean link(Path name, Path existing) throws IOException {
    folder(Objects.requireNonNull(name.getParent()));
    try {
      Files.createLink(name, existing);
      return true;
    } catch (FileAlreadyExistsException taken) {
      return false;
    }
  }

  private static Path folder(Path folder) throws IOException {
    return Files.isDirectory(folder) ? folder : Files.createDirectories(folder);
  }

  /** Flushes each folder above the files once, since any of them may be new. */
  private void syncFolders(List<Path> files) throws IOException {
    Set<Path> done = new HashSet<>();
    for (Path file : files) {
      Path folder = file.getParent();
      while (folder != null && folder.startsWith(root) && done.add(folder)) {
        PrivateFiles.sync(folder);
        folder = folder.getParent();
      }
    }
  }

  private Optional<byte[]> read(Path file, int maxBytes) {
    try (InputStream in = Files.newInputStream(file)) {
      return Optional.of(in.readNBytes(maxBytes));
    } catch (NoSuchFileException absent) {
      return Optional.empty();
    } catch (IOException e) {
      throw failure("read", file.toString(), e);
    }
  }

  private Path file(String name) {
    return root.resolve(Names.check(name));
  }

  private Path kept(String name, String versionId) {
    return root.resolve(".versions").resolve(Names.check(name + "/" + versionId));
  }

  private LetheException failure(String action, String name, IOException cause) {
    return new LetheException("cannot " + action + " " + root.resolve(name) + ": " + cause, cause);
  }
}
