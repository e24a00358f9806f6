package dev.lethe.client.guard;

import dev.lethe.core.command.Ruling;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says whether a call could change a protected path, as the file system stands now. */
final class Protection {
  /** Bounds the work for one call. */
  static final int MAX_CHARACTERS = 65_536;

  private static final Pattern WILDCARD = Pattern.compile("[*?\\[\\]{}]");

  private final List<Trail> guarded = new ArrayList<>();
  private final Path folder;

  private Protection(List<Path> paths, Path folder) throws IOException {
    this.folder = folder;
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
      Protection protection = new Protection(paths, call.folder());
      for (String mention : texts.stream().flatMap(Mentions::paths).distinct().toList()) {
        if (protection.covers(mention) || protection.matches(mention)) {
          return Ruling.Verdict.PROTECTED_PATH;
        }
      }
      return Ruling.Verdict.ALLOWED;
    } catch (IOException | InvalidPathException e) {
      return Ruling.Verdict.UNREADABLE;
    }
  }

  /** A path counts if it leads into a protected one, or holds one or a link on the way to one. */
  private boolean covers(String mention) throws IOException {
    Path path = folder.resolve(mention);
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
  private boolean matches(String mention) throws IOException {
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
