package dev.lethe.store.objects;

import static dev.lethe.store.objects.SeaweedFs.BUCKET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.LetheException;
import dev.lethe.core.merkle.Tile;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.model.ObjectLockRetention;
import software.amazon.awssdk.services.s3.model.ObjectLockRetentionMode;
import software.amazon.awssdk.services.s3.model.S3Exception;

@Tag("outside")
class S3StoreTest extends ObjectStoreContract {
  private final SeaweedFs server = SeaweedFs.shared();
  private final String prefix = UUID.randomUUID() + "/";

  @Override
  ObjectStore openEmpty() {
    return S3Store.open(server.settings(prefix));
  }

  @Test
  void versionFromEachKindOfWrite_isLockedAndCannotBeDeleted() {
    Instant dayOn = Instant.now().plus(Duration.ofDays(1));
    store.put("put", bytes("one"));
    store.create("create", bytes("one"));
    store.putAll(List.of(new Tile("batch", bytes("one"))));
    store.replace("replace", "one");

    for (String name : List.of("put", "create", "batch", "replace")) {
      String id = store.versions(name).get(0);
      ObjectLockRetention lock =
          server
              .client()
              .getObjectRetention(r -> r.bucket(BUCKET).key(prefix + name).versionId(id))
              .retention();
      assertThat(lock.mode()).isEqualTo(ObjectLockRetentionMode.COMPLIANCE);
      assertThat(lock.retainUntilDate()).isBetween(dayOn, dayOn.plusSeconds(120));
      assertThatThrownBy(
              () ->
                  server
                      .client()
                      .deleteObject(r -> r.bucket(BUCKET).key(prefix + name).versionId(id)))
          .isInstanceOfSatisfying(
              S3Exception.class, e -> assertThat(e.statusCode()).isEqualTo(403));
      assertThat(store.get(name)).contains(bytes("one"));
    }
  }

  @Test
  void deleteMarker_hidesNothingAndFreesNoName() {
    store.create("a", bytes("one"));
    server.client().deleteObject(r -> r.bucket(BUCKET).key(prefix + "a"));

    assertThat(store.current("a", 100)).as("a plain read is fooled").isEmpty();
    assertThat(store.get("a")).contains(bytes("one"));
    assertThat(store.list("")).containsExactly("a");
    assertThat(store.create("a", bytes("two"))).isFalse();
    assertThat(store.versions("a")).hasSize(1);
  }

  @Test
  void moreNamesThanOnePageHolds_areAllListed() {
    List<Tile> tiles =
        IntStream.range(1000, 2100).mapToObj(i -> new Tile("t/" + i, new byte[1])).toList();
    store.putAll(tiles);
    assertThat(store.list("t/")).isEqualTo(tiles.stream().map(Tile::path).toList());
  }

  @Test
  void renewal_extendsEveryVersionOnceAndShortensNone() {
    store.put("a", bytes("one"));
    store.put("a", bytes("two"));
    store.put("hidden", bytes("one"));
    server.client().deleteObject(r -> r.bucket(BUCKET).key(prefix + "hidden"));
    server
        .client()
        .putObject(r -> r.bucket(BUCKET).key(prefix + "unlocked"), RequestBody.fromString("x"));
    Instant monthOn = Instant.now().plus(Duration.ofDays(30));
    S3Store.Settings longer = server.settings(BUCKET, prefix, Duration.ofDays(30));
    assertThat(store.lockedUntil("a").orElseThrow()).isBefore(monthOn);

    try (S3Store renewing = S3Store.open(longer)) {
      ObjectStore.Renewal renewal = renewing.renewLocks().orElseThrow();

      assertThat(renewal).isEqualTo(new ObjectStore.Renewal(4, 4, renewal.until()));
      assertThat(renewal.until()).isBetween(monthOn, monthOn.plus(Duration.ofHours(25)));
      assertThat(store.renewLocks().orElseThrow().renewed()).isZero();
      assertThat(Stream.of("a", "hidden", "unlocked").map(store::lockedUntil))
          .containsOnly(Optional.of(renewal.until()));
    }
  }

  @Test
  void bucketWithoutObjectLock_isRefused() {
    server.client().createBucket(r -> r.bucket("unlocked"));
    assertThatThrownBy(() -> S3Store.open(server.settings("unlocked", "", Duration.ofDays(1))))
        .hasMessageContaining("unlocked does not have Object Lock");
  }

  @Test
  void bucketThatDoesNotExist_isRefused() {
    assertThatThrownBy(() -> S3Store.open(server.settings("absent", "", Duration.ofDays(1))))
        .isInstanceOf(LetheException.class)
        .hasMessageContaining("s3://absent/");
  }
}
