package dev.lethe.console.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The tokens' hashes, one JSON object a line. A change takes effect with the next request.
 *
 * <p>They are not in the database, where restoring a backup would revive revoked ones. A secret is
 * 256 random bits, so a fast hash is enough.
 */
public final class TokenFile {
  private static final int VERSION = 1;
  // A line that has lost its "tenant" must not come to mean all tenants.
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

  record Line(int v, Token token, String sha256) {}

  private record Edition(@Nullable Object fileKey, FileTime modified, long size) {}

  private record Loaded(Edition edition, Map<String, Token> byHash) {}

  private final Path file;
  private volatile @Nullable Loaded loaded;

  public TokenFile(Path file) {
    this.file = file.toAbsolutePath();
  }

  /** Returns the token that has this secret. */
  public Optional<Token> find(String secret) {
    return Optional.ofNullable(current().get(hash(secret)));
  }

  public List<Token> list() {
    return List.copyOf(current().values());
  }

  /** Adds a token and returns its secret, which is kept nowhere. */
  public String create(Token token) throws IOException {
    String secret = "lethe_" + HexFormat.of().formatHex(Primitives.random(32));
    change(
        tokens -> {
          if (tokens.values().stream().anyMatch(other -> other.name().equals(token.name()))) {
            throw new LetheException(
                "there is a token named " + token.name() + "; revoke it first");
          }
          tokens.put(hash(secret), token);
          return true;
        });
    return secret;
  }

  /** Removes a token, and says whether there was one of that name. */
  public boolean revoke(String name) throws IOException {
    return change(tokens -> tokens.values().removeIf(token -> token.name().equals(name)));
  }

  private boolean change(Predicate<Map<String, Token>> edit) throws IOException {
    try (FileChannel turn =
        FileChannel.open(
            Path.of(file + ".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
      turn.lock();
      Map<String, Token> tokens = Files.exists(file) ? read() : new LinkedHashMap<>();
      boolean changed = edit.test(tokens);
      StringBuilder text = new StringBuilder();
      for (Map.Entry<String, Token> entry : tokens.entrySet()) {
        text.append(JSON.writeValueAsString(new Line(VERSION, entry.getValue(), entry.getKey())));
        text.append('\n');
      }
      PrivateFiles.replace(file, text.toString().getBytes(UTF_8));
      return changed;
    }
  }

  private Map<String, Token> current() {
    try {
      BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
      Edition edition = new Edition(now.fileKey(), now.lastModifiedTime(), now.size());
      Loaded last = loaded;
      if (last == null || !last.edition().equals(edition)) {
        last = new Loaded(edition, read());
        loaded = last;
      }
      return last.byHash();
    } catch (NoSuchFileException e) {
      throw new LetheException(file + " does not exist; `lethe token create` makes it", e);
    } catch (IOException e) {
      throw new LetheException("cannot read " + file + ": " + e, e);
    }
  }

  private Map<String, Token> read() throws IOException {
    Map<String, Token> tokens = new LinkedHashMap<>();
    List<Line> lines;
    try {
      lines = JSON.readerFor(Line.class).<Line>readValues(Files.readAllBytes(file)).readAll();
    } catch (JsonProcessingException e) {
      // Not chained: someone may have pasted a secret into the file, and the parser quotes it.
      throw new LetheException(file + " has a line that `lethe token` did not write");
    }
    for (Line line : lines) {
      if (line.v() != VERSION) {
        throw new LetheException(file + " has a token of version " + line.v() + "; upgrade Lethe");
      }
      tokens.put(line.sha256(), line.token());
    }
    return tokens;
  }

  private static String hash(String secret) {
    return HexFormat.of().formatHex(Primitives.sha256(secret.getBytes(UTF_8)));
  }
}
