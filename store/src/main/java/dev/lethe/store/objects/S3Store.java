package dev.lethe.store.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.LetheException;
import dev.lethe.core.merkle.Tile;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectVersionsResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Objects in an S3 bucket, each version under Object Lock. */
public final class S3Store implements ObjectStore {
  private static final int CONFLICT = 409;
  private static final int PRECONDITION_FAILED = 412;
  private static final int CONFLICT_TRIES = 5;

  /** Nobody can lift a COMPLIANCE lock. A GOVERNANCE lock yields to a special permission. */
  public enum LockMode {
    COMPLIANCE,
    GOVERNANCE
  }

  /**
   * Where objects go and how they are locked. Credentials come from the SDK's default chain.
   *
   * @param prefix a folder in the bucket, or empty
   * @param region null for the SDK's default
   * @param endpoint null for AWS
   * @param retention how long each version is locked, from when it is written
   */
  public record Settings(
      String bucket,
      String prefix,
      @Nullable String region,
      @Nullable URI endpoint,
      LockMode mode,
      Duration retention)
      implements Serializable {
    public Settings {
      if (retention.isNegative() || retention.isZero()) {
        throw new LetheException("the retention of locked objects must be longer than zero");
      }
      prefix = Names.checkPrefix(prefix.isEmpty() || prefix.endsWith("/") ? prefix : prefix + "/");
    }
  }

  private final Settings settings;
  private final S3Client s3;
  private final S3Locks locks;
  private final Workers workers = new Workers();
  private final Requests.Counter requests = new Requests.Counter();

  private S3Store(Settings settings, S3Client s3) {
    this.settings = settings;
    this.s3 = s3;
    this.locks = new S3Locks(s3, settings, requests);
  }

  /** Connects, and refuses a bucket without Object Lock. */
  public static S3Store open(Settings settings) {
    S3Store store = new S3Store(settings, client(settings));
    try {
      if (!store.call("read the Object Lock configuration of", "", store.locks::areEnabled)) {
        throw new LetheException(
            "the bucket " + settings.bucket() + " does not have Object Lock: enable it first");
      }
      return store;
    } catch (RuntimeException e) {
      store.close();
      throw e;
    }
  }

  @Override
  public String put(String name, byte[] bytes) {
    return call("write", name, () -> send(locks.lockedPut(key(name), bytes), bytes));
  }

  @Override
  public Optional<String> claim(String name, byte[] bytes) {
    // A delete marker lets If-None-Match succeed again, so only the list of versions can decide.
    List<String> versions = versions(name);
    Optional<String> written = Optional.empty();
    if (versions.isEmpty()) {
      written = putIfAbsent(name, bytes);
      versions = versions(name);
    }
    Optional<String> first = versions.stream().findFirst();
    return first.equals(written)
        ? first
        : first.filter(id -> Arrays.equals(get(name, id, bytes.length + 1), bytes));
  }

  @Override
  public List<Tile> createAll(List<Tile> objects) {
    return workers.refused(objects, object -> show(object.path(), object.bytes()));
  }

  @Override
  public void replace(String name, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    PutObjectRequest.Builder request =
        locks
            .lockedPut(key(name), bytes)
            .contentType("text/plain; charset=utf-8")
            .cacheControl("no-cache");
    call("write", name, () -> send(request, bytes));
  }

  @Override
  public byte[] get(String name, String versionId, int maxBytes) {
    return read(name, versionId, maxBytes)
        .orElseThrow(() -> new LetheException(this + name + " has no version " + versionId));
  }

  @Override
  public Optional<byte[]> current(String name, int maxBytes) {
    return read(name, null, maxBytes);
  }

  @Override
  public List<String> versions(String name) {
    String key = key(name);
    return call(
        "list the versions of",
        name,
        () -> {
          List<String> ids = new ArrayList<>();
          for (ListObjectVersionsResponse page : pages(key, null)) {
            requests.lists.increment();
            page.versions().stream()
                .filter(version -> version.key().equals(key))
                .forEach(version -> ids.add(version.versionId()));
            if (!key.equals(page.nextKeyMarker())) {
              break;
            }
          }
          Collections.reverse(ids);
          return ids;
        });
  }

  @Override
  public List<String> list(String prefix, String after) {
    String keys = settings.prefix() + Names.checkPrefix(prefix);
    String marker = after.isEmpty() ? null : settings.prefix() + after;
    return call(
        "list",
        prefix,
        () -> {
          TreeSet<String> names = new TreeSet<>();
          for (ListObjectVersionsResponse page : pages(keys, marker)) {
            requests.lists.increment();
            for (ObjectVersion version : page.versions()) {
              names.add(version.key().substring(settings.prefix().length()));
            }
          }
          return List.copyOf(names.tailSet(after, false));
        });
  }

  @Override
  public Optional<Instant> lockedUntil(String name) {
    return versions(name).stream()
        .findFirst()
        .map(id -> call("read the lock of", name, () -> locks.end(key(name), id)));
  }

  @Override
  public Optional<Renewal> renewLocks() {
    // A whole day, so that a run which is repeated finds the earlier one's work done.
    Instant until =
        Instant.now()
            .plus(settings.retention())
            .truncatedTo(ChronoUnit.DAYS)
            .plus(Duration.ofDays(1));
    return call(
        "renew the locks in",
        "",
        () -> {
          long versions = 0;
          long kept = 0;
          for (ListObjectVersionsResponse page : pages(settings.prefix(), null)) {
            requests.lists.increment();
            versions += page.versions().size();
            kept +=
                workers.refused(page.versions(), version -> locks.extend(version, until)).size();
          }
          return Optional.of(new Renewal(versions, versions - kept, until));
        });
  }

  @Override
  public Requests requests() {
    return requests.snapshot();
  }

  @Override
  public void close() {
    workers.close();
    s3.close();
  }

  @Override
  public String toString() {
    return "s3://" + settings.bucket() + "/" + settings.prefix();
  }

  private static S3Client client(Settings settings) {
    S3ClientBuilder builder =
        S3Client.builder()
            .httpClientBuilder(UrlConnectionHttpClient.builder())
            // Content-MD5 is the checksum that every server with Object Lock accepts.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED);
    if (settings.region() != null) {
      builder.region(Region.of(settings.region()));
    }
    if (settings.endpoint() != null) {
      builder.endpointOverride(settings.endpoint()).forcePathStyle(true);
    }
    try {
      return builder.build();
    } catch (SdkException e) {
      throw new LetheException("cannot set up the S3 client: " + e.getMessage(), e);
    }
  }

  private boolean show(String name, byte[] bytes) {
    return putIfAbsent(name, bytes).isPresent() || shows(name, bytes);
  }

  private Optional<String> putIfAbsent(String name, byte[] bytes) {
    return call(
        "write",
        name,
        () -> {
          for (int tries = 1; ; tries++) {
            try {
              return Optional.of(send(locks.lockedPut(key(name), bytes).ifNoneMatch("*"), bytes));
            } catch (S3Exception e) {
              if (e.statusCode() == PRECONDITION_FAILED) {
                return Optional.empty();
              }
              if (e.statusCode() != CONFLICT || tries == CONFLICT_TRIES) {
                throw e;
              }
            }
          }
        });
  }

  private String send(PutObjectRequest.Builder request, byte[] bytes) {
    requests.puts.increment();
    String versionId = s3.putObject(request.build(), RequestBody.fromBytes(bytes)).versionId();
    if (versionId == null) {
      throw new LetheException(this + " gave no version id, so the object cannot be locked");
    }
    return versionId;
  }

  private Optional<byte[]> read(String name, @Nullable String versionId, int maxBytes) {
    requests.gets.increment();
    return call(
        "read",
        name,
        () -> {
          try (ResponseInputStream<GetObjectResponse> in =
              s3.getObject(r -> r.bucket(settings.bucket()).key(key(name)).versionId(versionId))) {
            byte[] bytes = in.readNBytes(maxBytes);
            Long length = in.response().contentLength();
            if (bytes.length == maxBytes) {
              in.abort();
            } else if (length != null && length != bytes.length) {
              throw new IOException("the connection closed early");
            }
            return Optional.of(bytes);
          } catch (NoSuchKeyException absent) {
            return Optional.empty();
          }
        });
  }

  private Iterable<ListObjectVersionsResponse> pages(String keyPrefix, @Nullable String marker) {
    return s3.listObjectVersionsPaginator(
        r -> r.bucket(settings.bucket()).prefix(keyPrefix).keyMarker(marker));
  }

  private String key(String name) {
    return settings.prefix() + Names.check(name);
  }

  private interface Call<T> {
    T run() throws IOException;
  }

  private <T> T call(String action, String name, Call<T> call) {
    try {
      return call.run();
    } catch (SdkException | IOException e) {
      throw new LetheException("cannot " + action + " " + this + name + ": " + e.getMessage(), e);
    }
  }
}
