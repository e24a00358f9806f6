package dev.lethe.client.guard;

import dev.lethe.core.command.Ruling;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says whether a call could change a protected path, as the file system stands now. */
final class Protection {
  /** Bounds the work for one call. */
  static final int MAX_CHARACTERS = 65_536;

  /** The same, once each mention is counted for each folder that it is read from. */
  private static final int MAX_CHARACTERS_TRIED = 32 * MAX_CHARACTERS;

  private static final Pattern WILDCARD = Pattern.compile("[*?\\[\\]{}]");

  private final List<Trail> guarded = new ArrayList<>();

  private Protection(List<Path> paths) throws IOException {
    for (Path path : paths) {
      guarded.add(Trail.of(path));
    }
  }

  static Ruling.Verdict judge(ToolCall call, List<Path> paths) {
    if (call.effect().readOnly() || paths.isEmpty()) {
      return Ruling.Verdict.ALLOWED;
    }
    List<String> texts =
        call.effect().select(call.arguments()).stream().flatMap(Mentions::strings).toList();
    if (texts.stream().mapToLong(String::length).sum() > MAX_CHARACTERS) {
      return Ruling.Verdict.UNREADABLE;
    }
    try {
      return new Protection(paths)
          .judge(texts.stream().flatMap(Mentions::paths).distinct(), call.folder());
    } catch (IOException | InvalidPathException e) {
      return Ruling.Verdict.UNREADABLE;
    }
  }

  /**
   * Reads each mention from the starting folder and from those that other mentions name, since a
   * tool may change to one ({@code cd}) or join the two. So the folders go first.
   */
  private Ruling.Verdict judge(Stream<String> mentions, Path start) throws IOException {
    Map<Boolean, List<String>> byKind =
        mentions
            .sorted(Comparator.comparing(mention -> !mention.startsWith("/")))
            .collect(Collectors.partitioningBy(path -> Files.isDirectory(start.resolve(path))));
    Set<Path> folders = new HashSet<>(List.of(start));
    long tried = 0;
    for (String mention : Stream.of(true, false).map(byKind::get).flatMap(List::stream).toList()) {
      for (Path folder : mention.startsWith("/") ? List.of(start) : List.copyOf(folders)) {
        tried += mention.length();
        if (tried > MAX_CHARACTERS_TRIED) {
          return Ruling.Verdict.UNREADABLE;
        }
        Path path = folder.resolve(mention);
        if (covers(path) || matches(folder, mention)) {
          return Ruling.Verdict.PROTECTED_PATH;
        }
        if (Files.isDirectory(path)) {
          folders.add(path.toRealPath());
        }
      }
    }
    return Ruling.Verdict.ALLOWED;
  }

  /** A path counts if it leads into a protected one, or holds one or a link on the way to one. */
  private boolean covers(Path path) throws IOException {
    // A tool that tidies the path first takes ".." after a link to another place than the kernel.
    for (Path reading : new HashSet<>(List.of(path, path.normalize()))) {
      Trail trail = Trail.of(reading);
      if (guarded.stream().anyMatch(kept -> enters(trail, kept) || enters(kept, trail))) {
        return true;
      }
    }
    return false;
  }

  /** A pattern counts if its first name with a wildcard could be one above a protected path. */
  private boolean matches(Path folder, String mention) throws IOException {
    Matcher wildcard = WILDCARD.matcher(mention);
    if (!wildcard.find()) {
      return false;
    }
    int start = mention.lastIndexOf('/', wildcard.start()) + 1;
    int end = (mention + "/").indexOf('/', start);
    String[] literals = WILDCARD.split(fold(mention.substring(start, end)), -1);
    Path parent = fold(Trail.of(folder.resolve(mention.substring(0, start))).end());
    return guarded.stream()
        .flatMap(Trail::stops)
        .map(Protection::fold)
        .filter(stop -> stop.startsWith(parent) && !stop.equals(parent))
        .map(stop -> stop.getName(parent.getNameCount()).toString())
        .anyMatch(
            name -> name.startsWith(literals[0]) && name.endsWith(literals[literals.length - 1]));
  }

  private static boolean enters(Trail trail, Trail other) {
    Path end = fold(other.end());
    return trail.stops().anyMatch(stop -> fold(stop).startsWith(end));
  }

  private static Path fold(Path path) {
    return Path.of(fold(path.toString()));
  }

  /** Some file systems tell neither letter case nor the forms of an accent apart. */
  private static String fold(String name) {
    return Normalizer.normalize(name.toLowerCase(Locale.ROOT), Normalizer.Form.NFC);
  }
}
