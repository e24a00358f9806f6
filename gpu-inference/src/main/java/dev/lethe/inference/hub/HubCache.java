package dev.lethe.inference.hub;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.LetheException;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * One model in the cache that Hugging Face's own clients use, filled on demand.
 *
 * <p>The first download fixes the revision. Vectors of two revisions are not comparable, so a
 * cached model is never updated, and loads without the network.
 */
final class HubCache {
  private static final Pattern COMMIT = Pattern.compile("[0-9a-f]{40}");

  private final String name;
  private final Map<String, String> environment;
  private final Progress progress;
  private final Path home;
  private final Path folder;

  HubCache(String name, Map<String, String> environment, Progress progress) {
    this.name = name;
    this.environment = environment;
    this.progress = progress;
    home =
        setting("HF_HOME")
            .map(Path::of)
            .orElse(CacheFiles.root(environment).resolve("huggingface"));
    folder =
        setting("HF_HUB_CACHE")
            .map(Path::of)
            .orElse(home.resolve("hub"))
            .resolve("models--" + name.replace("/", "--"));
  }

  Optional<Path> find(String file) {
    try {
      String commit = commit();
      Path cached = folder.resolve("snapshots").resolve(commit).resolve(file);
      Path absent = folder.resolve(".no_exist").resolve(commit).resolve(file);
      if (!Files.exists(cached) && !Files.exists(absent) && !isOffline()) {
        try (HubFile remote = request("GET", commit, file)) {
          if (remote.exists()) {
            CacheFiles.write(cached, out -> remote.copyTo(out, file, progress));
          } else {
            CacheFiles.write(absent, out -> {});
          }
        }
      }
      return Optional.of(cached).filter(Files::exists);
    } catch (IOException e) {
      String why = e.getClass() == IOException.class ? e.getMessage() : e.toString();
      throw new LetheException(
          "cannot fetch the model " + name + " from " + endpoint() + ": " + why);
    }
  }

  private String commit() throws IOException {
    Path ref = folder.resolve("refs/main");
    if (Files.exists(ref)) {
      return Files.readString(ref).strip();
    }
    if (isOffline()) {
      throw new IOException("it is not in " + folder + ", and HF_HUB_OFFLINE is set");
    }
    try (HubFile config = request("HEAD", "main", "config.json")) {
      String commit = config.commit();
      if (!config.exists() || !COMMIT.matcher(commit).matches()) {
        throw new IOException("there is no such model, nor a folder of that name");
      }
      CacheFiles.write(ref, out -> out.write(commit.getBytes(UTF_8)));
      return commit;
    }
  }

  private HubFile request(String method, String revision, String file) throws IOException {
    Optional<String> token = setting("HF_TOKEN");
    Path saved = home.resolve("token");
    if (token.isEmpty() && Files.isReadable(saved)) {
      token = Optional.of(Files.readString(saved).strip());
    }
    return HubFile.open(
        method, new URL(String.join("/", endpoint(), name, "resolve", revision, file)), token);
  }

  private String endpoint() {
    return setting("HF_ENDPOINT").orElse("https://huggingface.co").replaceFirst("/$", "");
  }

  private boolean isOffline() {
    return setting("HF_HUB_OFFLINE").orElse("").matches("(?i)1|true|yes|on");
  }

  private Optional<String> setting(String variable) {
    return CacheFiles.setting(environment, variable);
  }
}
