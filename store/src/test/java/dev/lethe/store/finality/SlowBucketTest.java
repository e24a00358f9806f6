package dev.lethe.store.finality;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Verb;
import dev.lethe.store.Backends;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.drill.Faults;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.keyring.Exports;
import dev.lethe.store.objects.ObjectStore;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SlowBucketTest {
  @AutoClose final Site site = new Site();
  private final AtomicBoolean inTransaction = new AtomicBoolean();
  private final List<Boolean> uploads = new ArrayList<>();

  @Test
  void anExport_keepsNoTransactionOpenWhileItUploads() {
    Steps job = site.start();
    site.write("bob", "survivor");
    site.send(Command.order(Verb.FORGET, "bob").withId("m"));
    job.until(Step.EXPORTING);

    try (Store store = new Store(Faults.around(Backends.class, site, this::watch))) {
      Exports.Manifest manifest =
          Exports.draft(store, store.db().get(Head::read).root()).manifest();

      assertThat(manifest.kept()).isNotEmpty();
      assertThat(uploads)
          .hasSize(manifest.parts().size() + manifest.kept().size())
          .containsOnly(false);
    }
  }

  private Object watch(String backend, Object[] none, Faults.Call open) throws Throwable {
    return switch (backend) {
      case "connect" ->
          Faults.around(
              Connection.class,
              (Connection) open.proceed(),
              (method, arguments, call) -> {
                inTransaction.set(!method.equals("commit"));
                return call.proceed();
              });
      case "exportStore" ->
          Faults.around(
              ObjectStore.class,
              (ObjectStore) open.proceed(),
              (method, arguments, call) -> {
                if (method.equals("put")) {
                  uploads.add(inTransaction.get());
                }
                return call.proceed();
              });
      default -> open.proceed();
    };
  }
}
