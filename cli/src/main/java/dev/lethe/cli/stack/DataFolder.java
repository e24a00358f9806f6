package dev.lethe.cli.stack;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.PrivateFiles;
import dev.lethe.store.vault.FolderVault;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.YamlParserUtils;

/** The layout of an embedded stack's folder. */
public record DataFolder(Path root) {
  private static final String SIGNING_KEY_SUFFIX = ".signing";

  public DataFolder {
    root = root.toAbsolutePath().normalize();
    if (Files.isRegularFile(root)) {
      throw new LetheException(root + " is a file; --data takes a folder");
    }
  }

  public Path vault() {
    return root.resolve("vault");
  }

  public Path anchor() {
    return root.resolve("anchor");
  }

  public Path certificates() {
    return root.resolve("certificates");
  }

  public Path verifierKeys() {
    return root.resolve("log.vkey");
  }

  public Path tokens() {
    return root.resolve("tokens");
  }

  /** Returns the options that need no running stack: the tokens' file, and the user's own. */
  public Map<String, String> ownOptions() {
    Map<String, String> own = new HashMap<>();
    own.put(LetheOptions.API_TOKENS.key(), tokens().resolve("hashes").toString());
    own.putAll(overrides());
    return own;
  }

  Path endpoints() {
    return root.resolve("endpoints.json");
  }

  /** Locks, and the way into a running stack. */
  Path run() {
    return root.resolve("run");
  }

  /** Says whether Lethe has been set up here. */
  public boolean exists() {
    return Files.exists(anchor().resolve("checkpoint")) || Files.exists(verifierKeys());
  }

  /** Creates the vault and the signing key, the first time. */
  public void prepare() throws IOException {
    if (!exists()) {
      FolderVault.create(vault()).close();
      if (signingKeys().isEmpty()) {
        addSigningKey("lethe.local/" + HexFormat.of().formatHex(Primitives.random(4)));
      }
    }
    if (!Files.isDirectory(vault()) || signingKeys().isEmpty()) {
      throw new LetheException(
          vault()
              + " is missing or has no signing key. Nothing opens without it; put its mirror back");
    }
    listVerifierKeys();
  }

  /** Returns the log's name. */
  public String origin() {
    return signer(signingKeys().get(0)).verifierKey().name();
  }

  public List<Path> signingKeys() {
    try (Stream<Path> files = Files.list(vault())) {
      return files.filter(file -> file.toString().endsWith(SIGNING_KEY_SUFFIX)).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds a key that signs beside the present ones. */
  public VerifierKey addSigningKey(String origin) throws IOException {
    LocalSigner signer = LocalSigner.generate(origin);
    Path file = vault().resolve("log-" + System.currentTimeMillis() + SIGNING_KEY_SUFFIX);
    PrivateFiles.replace(file, (signer.exposeSecret() + "\n").getBytes(UTF_8));
    listVerifierKeys();
    return signer.verifierKey();
  }

  /** Returns the options that follow from the layout. */
  public Map<String, String> options() {
    return Map.of(
        LetheOptions.ORIGIN.key(), origin(),
        LetheOptions.LOG_LOCATION.key(), anchor().toString(),
        LetheOptions.SIGNING_KEYS.key(),
            YamlParserUtils.toYAMLString(signingKeys().stream().map(Path::toString).toList()),
        LetheOptions.VERIFIER_KEYS.key(), verifierKeys().toString(),
        LetheOptions.EXPORT_LOCATION.key(), root.resolve("keyring").toString(),
        LetheOptions.VAULT.key(), "folder",
        LetheOptions.VAULT_FOLDER.key(), vault().toString());
  }

  /** Returns what the user has set in {@code lethe.yaml}. */
  Map<String, String> overrides() {
    Path file = root.resolve("lethe.yaml");
    return Files.exists(file) ? YamlOptions.read(file) : Map.of();
  }

  /** Adds the signing keys' public halves to {@code log.vkey}. Earlier keys stay in it. */
  private void listVerifierKeys() throws IOException {
    Set<VerifierKey> keys = new LinkedHashSet<>();
    if (Files.exists(verifierKeys())) {
      keys.addAll(VerifierKey.parseAll(Files.readString(verifierKeys())));
    }
    if (keys.addAll(signingKeys().stream().map(file -> signer(file).verifierKey()).toList())) {
      String text = keys.stream().map(key -> key + "\n").collect(Collectors.joining());
      PrivateFiles.replace(verifierKeys(), text.getBytes(UTF_8));
    }
  }

  private static LocalSigner signer(Path file) {
    try {
      return LocalSigner.parse(Files.readString(file));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
