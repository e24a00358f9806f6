package dev.lethe.agents.langchain4j;

import dev.langchain4j.store.embedding.filter.Filter;
import dev.langchain4j.store.embedding.filter.comparison.IsEqualTo;
import dev.langchain4j.store.embedding.filter.comparison.IsIn;
import dev.langchain4j.store.embedding.filter.logical.And;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The part of a LangChain4j filter that the server can test, so that it sends fewer vectors. It
 * lets through every memory that the whole filter would, and perhaps others.
 */
final class Prefilter {
  /** Together these stay within the values that the API takes in one filter. */
  private static final int MAX_KEYS = 4;

  private static final int MAX_VALUES = 64;

  /** Text that may stand for a stored value of another type; see {@link Segments}. */
  private static final Pattern OTHER_JSON =
      Pattern.compile("true|false|[\\[{].*|-?\\d{19,}", Pattern.DOTALL);

  private final Map<String, Object> conditions = new HashMap<>();

  private Prefilter() {}

  /** Returns a filter in the API's form, which may be empty. */
  static Map<String, Object> of(@Nullable Filter filter) {
    Prefilter prefilter = new Prefilter();
    prefilter.add(filter);
    return prefilter.conditions;
  }

  private void add(@Nullable Filter filter) {
    if (filter instanceof And both) {
      add(both.left());
      add(both.right());
    } else if (filter instanceof IsEqualTo equal) {
      add(equal.key(), List.of(equal.comparisonValue()));
    } else if (filter instanceof IsIn among) {
      add(among.key(), among.comparisonValues());
    }
  }

  private void add(String key, Collection<?> values) {
    if (conditions.size() < MAX_KEYS
        && !key.startsWith("$")
        && values.size() <= MAX_VALUES
        && values.stream().allMatch(Prefilter::comparesAlike)) {
      conditions.putIfAbsent(key, Map.of("$in", values));
    }
  }

  private static boolean comparesAlike(Object value) {
    return value instanceof Integer
        || value instanceof Long
        || (value instanceof String text && !OTHER_JSON.matcher(text).matches());
  }
}
