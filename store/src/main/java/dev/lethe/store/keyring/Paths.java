package dev.lethe.store.keyring;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.Owner;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import org.jspecify.annotations.Nullable;

/** The inner keys that one transaction has opened. They are closed with it. */
public final class Paths implements AutoCloseable {
  private final Tx tx;
  private final Map<Long, Secret> open = new HashMap<>();

  /** Takes ownership of {@code top}. */
  Paths(Tx tx, Secret top) {
    this.tx = tx;
    open.put(Tree.TOP, top);
  }

  /** Opens the keys above the given ones, in one query. Returns those that do not exist. */
  SortedSet<Long> loadAbove(Collection<Long> ids) throws SQLException {
    SortedSet<Long> wanted = Tree.ancestors(ids);
    wanted.removeAll(open.keySet());
    List<KeyRow> rows = new ArrayList<>(KeyRow.withIds(tx, wanted));
    rows.sort(Comparator.comparingLong(KeyRow::id));
    for (KeyRow row : rows) {
      open.put(row.id(), unwrap(row));
      wanted.remove(row.id());
    }
    return wanted;
  }

  /** Opens a key whose path is loaded. The caller closes it. */
  Secret unwrap(KeyRow row) {
    return row.unwrap(key(Tree.parent(row.id())));
  }

  /** Wraps a key under the loaded parent of {@code id}. */
  KeyRow wrap(long id, @Nullable Owner owner, long fence, Secret key) {
    return KeyRow.wrap(id, owner, fence, key(Tree.parent(id)), key);
  }

  /** Draws an inner key for a place, replacing any that was open there, and returns its row. */
  KeyRow draw(long id, long fence) {
    Secret fresh = Secret.generate();
    KeyRow row = wrap(id, null, fence, fresh);
    Secret old = open.put(id, fresh);
    if (old != null) {
      old.close();
    }
    return row;
  }

  private Secret key(long id) {
    Secret key = open.get(id);
    if (key == null) {
      throw new IntegrityException("the keyring lacks inner key " + id);
    }
    return key;
  }

  @Override
  public void close() {
    open.values().forEach(Secret::close);
  }
}
