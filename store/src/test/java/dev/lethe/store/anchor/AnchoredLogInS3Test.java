package dev.lethe.store.anchor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.store.objects.ObjectStore;
import dev.lethe.store.objects.S3Store;
import dev.lethe.store.objects.SeaweedFs;
import java.io.Writer;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("outside")
class AnchoredLogInS3Test extends AnchoredLogContract {
  private final SeaweedFs server = SeaweedFs.shared();
  private final String prefix = UUID.randomUUID() + "/";

  @Override
  ObjectStore openEmpty() {
    return S3Store.open(server.settings(prefix));
  }

  @Test
  void deleteMarkersOnEverything_hideNothingAndAllowNoFork() {
    grow(10);
    Writer stale = new Writer(store).append("stale", 300);
    Anchor anchor = grow(300);
    for (String name : store.list("")) {
      server.client().deleteObject(r -> r.bucket(SeaweedFs.BUCKET).key(prefix + name));
    }

    assertThat(fresh().latest()).contains(anchor);
    assertThatThrownBy(stale.store()::anchor).hasMessageContaining("another signer");
    assertThat(store.versions("history/001")).hasSize(1);
    fresh().read(anchor).verifyAll(done -> {});
    assertThat(fresh().read(anchor).entry(309)).asString().isEqualTo("entry309");
    assertThat(grow(1).sequence()).isEqualTo(2);
  }
}
