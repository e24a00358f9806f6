package dev.lethe.core;

import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How enum constants are spelt in JSON and in tables: {@code OVER_BUDGET} is {@code over-budget}.
 */
public final class Wire {
  private Wire() {}

  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns the constant that {@code spelling} spells this way. */
  public static <E> Optional<E> find(E[] constants, Function<E, String> spelling, String wire) {
    return Stream.of(constants).filter(constant -> spelling.apply(constant).equals(wire)).findAny();
  }
}
