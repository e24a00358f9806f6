package dev.lethe.store.db;

import java.util.Collection;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One field of many items, as an array that the driver can send as a single parameter. */
public interface Column<T> {
  Object of(Collection<T> items);

  static <T> Column<T> int8(ToLongFunction<T> field) {
    return items -> items.stream().mapToLong(field).toArray();
  }

  static Column<Long> int8() {
    return int8(Long::longValue);
  }

  static <T> Column<T> bytes(Function<T, byte @Nullable []> field) {
    return items -> items.stream().map(field).toArray(byte[][]::new);
  }

  static <T> Column<T> text(Function<T, Object> field) {
    return items -> items.stream().map(field).map(Object::toString).toArray(String[]::new);
  }

  static <T> Column<T> bool(Predicate<T> field) {
    return items -> items.stream().map(field::test).toArray(Boolean[]::new);
  }
}
