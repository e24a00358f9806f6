package dev.lethe.store.objects;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ObjectLockConfiguration;
import software.amazon.awssdk.services.s3.model.ObjectLockEnabled;
import software.amazon.awssdk.services.s3.model.ObjectLockRetention;
import software.amazon.awssdk.services.s3.model.ObjectVersion;
import software.amazon.awssdk.services.s3.model.PutObjectRequest;
import software.amazon.awssdk.services.s3.model.S3Exception;
import software.amazon.awssdk.utils.Md5Utils;

/** Sets, reads and extends the Object Lock of a bucket's versions. */
record S3Locks(S3Client s3, S3Store.Settings settings, Requests.Counter requests) {
  private static final int NOT_FOUND = 404;

  boolean areEnabled() {
    requests.gets.increment();
    try {
      ObjectLockConfiguration lock =
          s3.getObjectLockConfiguration(r -> r.bucket(settings.bucket())).objectLockConfiguration();
      return lock != null && lock.objectLockEnabled() == ObjectLockEnabled.ENABLED;
    } catch (S3Exception e) {
      if ("ObjectLockConfigurationNotFoundError".equals(e.awsErrorDetails().errorCode())) {
        return false;
      }
      throw e;
    }
  }

  /** Starts a write whose version is locked for the full retention. */
  PutObjectRequest.Builder lockedPut(String key, byte[] bytes) {
    Instant until = Instant.now().plus(settings.retention());
    return PutObjectRequest.builder()
        .bucket(settings.bucket())
        .key(key)
        .contentMD5(Md5Utils.md5AsBase64(bytes))
        .objectLockMode(settings.mode().name())
        .objectLockRetainUntilDate(until.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1));
  }

  Instant end(String key, String versionId) {
    return lockOf(key, versionId).retainUntilDate();
  }

  /** Returns false if the version is locked that long already. */
  boolean extend(ObjectVersion version, Instant until) {
    ObjectLockRetention lock = lockOf(version.key(), version.versionId());
    if (!lock.retainUntilDate().isBefore(until)) {
      return false;
    }
    requests.puts.increment();
    s3.putObjectRetention(
        r ->
            r.bucket(settings.bucket())
                .key(version.key())
                .versionId(version.versionId())
                .retention(lock.toBuilder().retainUntilDate(until).build()));
    return true;
  }

  private ObjectLockRetention lockOf(String key, String versionId) {
    requests.gets.increment();
    try {
      return s3.getObjectRetention(r -> r.bucket(settings.bucket()).key(key).versionId(versionId))
          .retention();
    } catch (S3Exception e) {
      // Someone else's upload has no lock. It must not keep the log's own from being renewed.
      if (e.statusCode() != NOT_FOUND) {
        throw e;
      }
      return ObjectLockRetention.builder()
          .mode(settings.mode().name())
          .retainUntilDate(Instant.EPOCH)
          .build();
    }
  }
}
