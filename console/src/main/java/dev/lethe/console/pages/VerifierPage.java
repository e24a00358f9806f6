package dev.lethe.console.pages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.note.StrictBase64;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The offline verifier as one HTML file, whose own policy forbids it every connection.
 *
 * <p>It shares its modules with the console. They are joined into one script, so they must import
 * by plain name and give no two top-level things the same one.
 */
public final class VerifierPage {
  private static final URI TEMPLATE = URI.create("/dev/lethe/console/web/verify/page.html");

  /** What a web server needs beside the page, for a phone to install it. */
  private static final List<String> FOR_INSTALLING =
      List.of("manifest.json", "icon.png", "worker.js");

  private static final String POLICY =
      "default-src 'none'; img-src 'self' data:; manifest-src 'self'; worker-src 'self';"
          + " base-uri 'none'; form-action 'none'";
  private static final String CHARSET = "<meta charset=\"utf-8\">";
  private static final Pattern ICON = Pattern.compile("(?<=\")[./\\w]+\\.svg(?=\")");
  private static final Pattern STYLE = Pattern.compile("<link rel=\"stylesheet\" href=\"(.+?)\">");
  private static final Pattern SCRIPT = Pattern.compile("(<script[^>]*) src=\"(.+?)\"></script>");
  private static final Pattern IMPORT = Pattern.compile("(?m)^import \\{[^}]+} from \"(.+)\";\n");

  private final Set<URI> joined = new HashSet<>();
  private final StringBuilder styles = new StringBuilder("style-src");
  private final StringBuilder scripts = new StringBuilder("script-src");

  private VerifierPage() {}

  public static byte[] html() {
    return new VerifierPage().assemble().getBytes(UTF_8);
  }

  /** Writes the page and the files for installing it, and returns the page's path. */
  public static Path writeTo(Path folder) throws IOException {
    Files.createDirectories(folder);
    for (String name : FOR_INSTALLING) {
      Files.write(folder.resolve(name), bytes(TEMPLATE.resolve(name)));
    }
    return Files.write(folder.resolve("index.html"), html());
  }

  /** Returns what a directive of a Content-Security-Policy gains to allow an inline element. */
  public static String hashSource(String inline) {
    return " 'sha256-" + StrictBase64.encode(Primitives.sha256(inline.getBytes(UTF_8))) + "'";
  }

  private String assemble() {
    String page = text(TEMPLATE);
    page = replace(page, ICON, icon -> dataUrl(TEMPLATE.resolve(icon.group())));
    page =
        replace(
            page,
            STYLE,
            link -> "<style>" + allow(styles, text(TEMPLATE.resolve(link.group(1)))) + "</style>");
    page =
        replace(
            page,
            SCRIPT,
            tag ->
                tag.group(1)
                    + ">"
                    + allow(scripts, withImports(TEMPLATE.resolve(tag.group(2))))
                    + "</script>");
    String policy = String.join("; ", POLICY, scripts, styles);
    return page.replace(
        CHARSET,
        CHARSET + "<meta http-equiv=\"Content-Security-Policy\" content=\"" + policy + "\">");
  }

  /** Returns a script, with each module that has not been joined yet in the place of its import. */
  private String withImports(URI script) {
    if (!joined.add(script)) {
      return "";
    }
    String own = text(script).replaceAll("(?m)^export ", "");
    return replace(own, IMPORT, line -> withImports(script.resolve(line.group(1))));
  }

  private static String allow(StringBuilder directive, String inline) {
    directive.append(hashSource(inline));
    return inline;
  }

  private static String dataUrl(URI svg) {
    return "data:image/svg+xml;base64," + StrictBase64.encode(bytes(svg));
  }

  private static String replace(String text, Pattern pattern, Function<MatchResult, String> with) {
    return pattern.matcher(text).replaceAll(with.andThen(Matcher::quoteReplacement));
  }

  /** A browser hashes inline text after it has made every line break a line feed. */
  private static String text(URI resource) {
    return new String(bytes(resource), UTF_8).lines().collect(Collectors.joining("\n", "", "\n"));
  }

  private static byte[] bytes(URI resource) {
    try (InputStream in = VerifierPage.class.getResourceAsStream(resource.getPath())) {
      return Objects.requireNonNull(in, resource.getPath()).readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
