package dev.lethe.core.merkle;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The tiles used last. Loading holds no lock, since one tile's check loads its parent. */
final class Recent<V> {
  private final Map<TileId, V> values = new LinkedHashMap<>(16, 0.75f, true);
  private final int capacity;

  Recent(int capacity) {
    this.capacity = capacity;
  }

  V get(TileId id, Supplier<V> load) {
    synchronized (values) {
      V known = values.get(id);
      if (known != null) {
        return known;
      }
    }
    V loaded = load.get();
    synchronized (values) {
      values.put(id, loaded);
      if (values.size() > capacity) {
        values.remove(values.keySet().iterator().next());
      }
    }
    return loaded;
  }
}
