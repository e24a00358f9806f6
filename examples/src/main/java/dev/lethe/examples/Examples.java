package dev.lethe.examples;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;

/** Starts an example by name. */
public final class Examples {
  private interface Example {
    void run(URI server, String token) throws Exception;
  }

  private static final Map<String, Example> ALL =
      Map.ofEntries(
          Map.entry("embeddings", EmbeddingsExample::run),
          Map.entry("chat", ChatExample::run),
          Map.entry("scope", ScopeExample::run),
          Map.entry("proxy", ProxyExample::run),
          Map.entry("writer", WriterExample::run),
          Map.entry("forensics", ForensicsExample::run),
          Map.entry("guard", GuardExample::run),
          Map.entry("guard-langchain4j", GuardedAssistantExample::run),
          Map.entry("guard-http", HttpGuardExample::run));

  private Examples() {}

  public static void main(String... args) throws Exception {
    Example example = args.length == 3 ? ALL.get(args[0]) : null;
    if (example == null || !args[1].matches("https?://.+") || !Files.isReadable(Path.of(args[2]))) {
      System.err.println("Usage: examples/run NAME URL TOKEN_FILE");
      System.err.println(
          "After `lethe up --data DIR`, give http://localhost:8080 and DIR/tokens/admin.");
      System.err.println("Names: " + String.join(", ", new TreeSet<>(ALL.keySet())));
      System.exit(2);
    } else {
      example.run(URI.create(args[1]), Files.readString(Path.of(args[2])).strip());
    }
  }

  /** Returns a new id on each run, since an erased person stays erased. */
  static String someone() {
    return "example-" + UUID.randomUUID();
  }
}
