package dev.lethe.store.adapter;

/** A kind of store, found by {@link java.util.ServiceLoader}. */
public interface AdapterType {
  /** Returns the value of {@code lethe.stores.NAME.type} that selects this kind. */
  String name();

  /**
   * Reads and checks the settings, without connecting. A setting that it does not ask for is
   * refused as unknown.
   */
  Adapter open(Settings settings);
}
