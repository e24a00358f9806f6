package dev.lethe.client.guard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Where a path leads, found name by name as the kernel does. {@link Path#toRealPath} would fail on
 * a file that is yet to be made, and on a link to one.
 *
 * @param links the symbolic links on the way
 */
record Trail(List<Path> links, Path end) {
  /** Linux's limits. */
  private static final int MAX_LINKS = 40;

  private static final int MAX_NAME_BYTES = 255;

  /** Follows an absolute path. */
  static Trail of(Path path) throws IOException {
    Path root = requireNonNull(path.getRoot());
    Deque<String> ahead = new ArrayDeque<>();
    path.forEach(name -> ahead.add(name.toString()));
    List<Path> links = new ArrayList<>();
    Path reached = root;
    Deque<String> absent = new ArrayDeque<>();
    for (String name; (name = ahead.poll()) != null; ) {
      if (name.equals(".")) {
        continue;
      }
      if (name.equals("..")) {
        if (absent.pollLast() == null) {
          reached = Objects.requireNonNullElse(reached.getParent(), root);
        }
      } else if (!absent.isEmpty() || !has(reached, name)) {
        absent.add(name);
      } else if (Files.isSymbolicLink(reached.resolve(name))) {
        links.add(reached.resolve(name));
        if (links.size() > MAX_LINKS) {
          throw new FileSystemLoopException(null);
        }
        Path target = Files.readSymbolicLink(reached.resolve(name));
        for (int i = target.getNameCount() - 1; i >= 0; i--) {
          ahead.push(target.getName(i).toString());
        }
        reached = target.isAbsolute() ? root : reached;
      } else {
        reached = reached.resolve(name);
      }
    }
    return new Trail(links, reached.resolve(String.join("/", absent)));
  }

  /** Returns the links and the end. */
  Stream<Path> stops() {
    return Stream.concat(links.stream(), Stream.of(end));
  }

  /** Throws where {@link Files#exists} would say no because it cannot tell. */
  private static boolean has(Path folder, String name) throws IOException {
    if (name.getBytes(UTF_8).length > MAX_NAME_BYTES || !Files.isDirectory(folder)) {
      return false;
    }
    try {
      Files.readAttributes(
          folder.resolve(name), BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return true;
    } catch (NoSuchFileException e) {
      return false;
    }
  }
}
