package dev.lethe.console.proxy;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.console.search.Filter;
import dev.lethe.console.search.MemoryCache;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.store.Backends;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Reads the values that are registered for people. They are memories, and are erased as such. */
final class Registry implements AutoCloseable {
  private static final String KEY = "lethe.protect";
  private static final int CONNECTIONS = 4;
  private static final long CACHE_BYTES = 128 << 20;
  private static final Memory NOTHING = Memory.ofMetadata("{}");
  private static final Filter REGISTERS =
      new Filter(Body.JSON.valueToTree(Map.of(KEY, Map.of("$exists", true))));

  private final StorePool stores;
  private final MemoryCache cache;

  Registry(Backends backends) {
    stores = new StorePool(backends, CONNECTIONS);
    cache = new MemoryCache(stores, CACHE_BYTES, Registry::registered);
  }

  /**
   * Returns a person's values as they are now, which is none once they are erased.
   *
   * @throws Problem if they cannot be read, as for a restricted person
   */
  List<String> valuesOf(Subject subject) {
    try {
      return cache.read(subject, holdings -> holdings.list(REGISTERS)).stream()
          .flatMap(version -> values(requireNonNull(version.memory().metadata())))
          .toList();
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

  /** Drops the rest of a memory, or one person's text and vectors could overflow the cache. */
  private static Memory registered(Memory memory) {
    return REGISTERS.test(memory) ? Memory.ofMetadata(requireNonNull(memory.metadata())) : NOTHING;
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
