package dev.lethe.cli.session;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.stack.Consoles;
import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.Level;
import dev.lethe.cli.stack.YamlOptions;
import dev.lethe.core.LetheException;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say which installation a call is for. */
public final class Target {
  @Option(
      names = "--data",
      paramLabel = "DIR",
      description =
          "An embedded stack's folder. The stack is started for this call, unless it runs.")
  @Nullable Path data;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description = "A YAML file of lethe.* options that names real services.")
  @Nullable Path config;

  @Option(
      names = "--certificates",
      paramLabel = "DIR",
      description = "Where certificates go. Default: certificates/ in the data folder, or here.")
  @Nullable Path certificates;

  @Option(
      names = "--database-user",
      paramLabel = "USER",
      description =
          "With --config, log in as this user, such as the owner, in place of the file's.")
  @Nullable String user;

  @Option(
      names = "--database-password-file",
      paramLabel = "FILE",
      description = "A file that holds that user's password.")
  @Nullable Path passwordFile;

  /** Returns the embedded stack's folder, or else the working directory. */
  public Path home() {
    return Objects.requireNonNullElse(data, Path.of(""));
  }

  /** Opens an installation that must exist. */
  public Session open(Level level) {
    requireExisting();
    return openOrCreate(level);
  }

  private void requireExisting() {
    if (data != null && config == null && !new DataFolder(data).exists()) {
      throw new LetheException(data + " holds no Lethe data; `lethe run` or `lethe up` creates it");
    }
  }

  /** Returns the file of the tokens' hashes, and starts nothing. */
  public Path tokens() {
    requireExisting();
    if (data != null && config == null) {
      DataFolder folder = new DataFolder(data);
      try {
        PrivateFiles.createFolder(folder.tokens());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return Consoles.tokens(folder.ownOptions());
    }
    if (config != null && data == null) {
      return Consoles.tokens(YamlOptions.read(config));
    }
    throw unclear();
  }

  private static LetheException unclear() {
    return new LetheException("give either --data DIR or --config FILE");
  }

  public Session openOrCreate(Level level) {
    if ((user != null && config == null) || (passwordFile != null && user == null)) {
      throw new LetheException("--database-user goes with --config, and its password file with it");
    }
    if (data != null && config == null) {
      if (!new DataFolder(data).exists()) {
        Output.note("Setting up a new, empty installation in " + data);
      }
      return Session.embedded(new DataFolder(data), level, certificates);
    }
    if (config != null && data == null) {
      return Session.remote(options(config), certificates);
    }
    throw unclear();
  }

  private Map<String, String> options(Path file) {
    Map<String, String> options = YamlOptions.read(file);
    if (user != null) {
      options.put(LetheOptions.DATABASE_USER.key(), user);
      options.remove(LetheOptions.DATABASE_PASSWORD.key());
      options.remove(LetheOptions.DATABASE_PASSWORD_FILE.key());
    }
    if (passwordFile != null) {
      options.put(LetheOptions.DATABASE_PASSWORD_FILE.key(), passwordFile.toString());
    }
    return options;
  }
}
