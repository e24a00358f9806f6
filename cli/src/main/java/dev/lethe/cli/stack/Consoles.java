package dev.lethe.cli.stack;

import static dev.lethe.jobs.LetheOptions.AUDITOR_PASSWORD;
import static dev.lethe.jobs.LetheOptions.AUDITOR_PASSWORD_FILE;
import static dev.lethe.jobs.LetheOptions.AUDITOR_USER;
import static dev.lethe.jobs.LetheOptions.DATABASE_PASSWORD;
import static dev.lethe.jobs.LetheOptions.DATABASE_PASSWORD_FILE;
import static dev.lethe.jobs.LetheOptions.DATABASE_USER;
import static dev.lethe.jobs.LetheOptions.READER_PASSWORD;
import static dev.lethe.jobs.LetheOptions.READER_PASSWORD_FILE;
import static dev.lethe.jobs.LetheOptions.READER_USER;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.client.guard.Rules;
import dev.lethe.console.Console;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenFile;
import dev.lethe.console.access.TokenRole;
import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.inference.Embedder;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Backends;
import dev.lethe.store.PrivateFiles;
import dev.lethe.store.db.Connector;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Role;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;

/** Starts the HTTP server that the {@code lethe.*} options describe. */
public final class Consoles {
  private static final String ADMIN = "admin";

  private Consoles() {}

  public static Console start(Map<String, String> options) {
    Backends backends = reader(options);
    Configuration set = Configuration.fromMap(options);
    return new Console(
        backends,
        auditor(options),
        new Console.Settings(
            set.get(LetheOptions.API_HOST),
            set.get(LetheOptions.API_PORT),
            tokens(options),
            positive(set, LetheOptions.API_RATE),
            positive(set, LetheOptions.API_CONNECTIONS),
            set.getOptional(LetheOptions.API_CACHE)
                .map(MemorySize::getBytes)
                .orElse(Runtime.getRuntime().maxMemory() / 4),
            set.getOptional(LetheOptions.API_MODEL).orElse(Embedder.DEFAULT_MODEL),
            new Rules(
                positive(set, LetheOptions.GUARD_BUDGET),
                positive(set, LetheOptions.GUARD_REPEATS),
                set.getOptional(LetheOptions.GUARD_PATHS).orElse(List.of()).stream()
                    .map(Path::of)
                    .toList())));
  }

  public static Backends reader(Map<String, String> options) {
    return as(options, READER_USER, READER_PASSWORD, READER_PASSWORD_FILE);
  }

  public static Connector auditor(Map<String, String> options) {
    return as(options, AUDITOR_USER, AUDITOR_PASSWORD, AUDITOR_PASSWORD_FILE);
  }

  /** Gives an embedded database its reader and auditor, and returns the options that name them. */
  public static Map<String, String> addUsers(Database db) {
    Map<String, String> logins =
        Map.of(
            READER_USER.key(),
            "embedded_reader",
            READER_PASSWORD.key(),
            password(),
            AUDITOR_USER.key(),
            "embedded_auditor",
            AUDITOR_PASSWORD.key(),
            password());
    Configuration set = Configuration.fromMap(logins);
    db.run(
        tx -> {
          Role.READER.addUser(tx, set.get(READER_USER), set.get(READER_PASSWORD));
          Role.AUDITOR.addUser(tx, set.get(AUDITOR_USER), set.get(AUDITOR_PASSWORD));
        });
    return logins;
  }

  /** Returns the file of the tokens' hashes. */
  public static Path tokens(Map<String, String> options) {
    String file = options.get(LetheOptions.API_TOKENS.key());
    if (file == null) {
      throw new LetheException("set " + LetheOptions.API_TOKENS.key());
    }
    return Path.of(file);
  }

  /** Writes a new token for everything to {@code tokens/admin}, if that file is missing. */
  static void ensureAdmin(DataFolder folder, Map<String, String> options) throws IOException {
    Path admin = folder.tokens().resolve(ADMIN);
    if (!Files.exists(admin)) {
      PrivateFiles.createFolder(folder.tokens());
      TokenFile tokens = new TokenFile(tokens(options));
      tokens.revoke(ADMIN);
      String secret = tokens.create(new Token(ADMIN, Set.of(TokenRole.values()), null));
      PrivateFiles.replace(admin, secret.getBytes(UTF_8));
    }
  }

  private static Backends as(
      Map<String, String> options,
      ConfigOption<String> user,
      ConfigOption<String> password,
      ConfigOption<String> passwordFile) {
    Map<String, String> changed = new HashMap<>(options);
    if (options.containsKey(user.key())) {
      Map.of(DATABASE_USER, user, DATABASE_PASSWORD, password, DATABASE_PASSWORD_FILE, passwordFile)
          .forEach(
              (usual, own) -> changed.compute(usual.key(), (key, old) -> options.get(own.key())));
    }
    return new ConfiguredBackends(changed);
  }

  private static String password() {
    return HexFormat.of().formatHex(Primitives.random(24));
  }

  private static int positive(Configuration set, ConfigOption<Integer> option) {
    if (set.get(option) < 1) {
      throw new LetheException(option.key() + " must be at least 1");
    }
    return set.get(option);
  }
}
