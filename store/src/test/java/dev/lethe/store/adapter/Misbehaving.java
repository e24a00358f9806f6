package dev.lethe.store.adapter;

import dev.lethe.store.Pause;
import java.time.Duration;
import java.util.function.Supplier;

/** Somebody else's adapter: it knows no tenants, quotes ids when it erases, and hangs. */
public final class Misbehaving implements AdapterType {
  @Override
  public String name() {
    return "misbehaving";
  }

  @Override
  public Adapter open(Settings settings) {
    Supplier<String> password = settings.password();
    return new Adapter() {
      @Override
      public Counts preview(Target target) {
        return Counts.of("notes" + password.get(), 1);
      }

      @Override
      public Counts erase(Target target) {
        throw new IllegalStateException("cannot delete " + target.ids());
      }

      @Override
      public void health() {
        Pause.sleep(Duration.ofDays(1));
      }
    };
  }
}
