package dev.lethe.console.proxy;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.console.search.MemoryCache;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Subject;
import dev.lethe.store.Backends;
import java.util.List;
import java.util.stream.Stream;

/** Reads the values that are registered for people. They are memories, and are erased as such. */
final class Registry implements AutoCloseable {
  private static final String KEY = "lethe.protect";
  private static final int CONNECTIONS = 4;
  private static final long CACHE_BYTES = 128 << 20;

  private final StorePool stores;
  private final MemoryCache cache;

  Registry(Backends backends) {
    stores = new StorePool(backends, CONNECTIONS);
    cache = new MemoryCache(stores, CACHE_BYTES);
  }

  /**
   * Returns a person's values as they are now, which is none once they are erased.
   *
   * @throws Problem if they cannot be read, as for a restricted person
   */
  List<String> valuesOf(Subject subject) {
    try {
      return cache.read(
          subject,
          holdings ->
              holdings
                  .list()
                  .map(version -> version.memory().metadata())
                  .filter(metadata -> metadata != null && metadata.contains(KEY))
                  .flatMap(Registry::values)
                  .toList());
    } catch (Problem problem) {
      if (problem.code().equals("erased")) {
        return List.of();
      }
      throw problem;
    }
  }

  @Override
  public void close() {
    cache.close();
    stores.close();
  }

  private static Stream<String> values(String metadata) {
    try {
      return leaves(Body.JSON.readTree(metadata).path(KEY));
    } catch (JsonProcessingException e) {
      // Not chained: the parser's message quotes the memory.
      throw new IntegrityException("a memory's metadata is not JSON");
    }
  }

  private static Stream<String> leaves(JsonNode node) {
    return node.isTextual() || node.isNumber()
        ? Stream.of(node.asText())
        : node.valueStream().flatMap(Registry::leaves);
  }
}
