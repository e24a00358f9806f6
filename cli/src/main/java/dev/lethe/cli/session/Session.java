package dev.lethe.cli.session;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.Lease;
import dev.lethe.cli.stack.Level;
import dev.lethe.client.LetheClient;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Ref;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.PrivateFiles;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Erasures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** One call's hold on an installation. */
public final class Session implements AutoCloseable {
  private final Map<String, String> options;
  private final Store store;
  private final @Nullable Lease lease;
  private final Path certificates;
  private @Nullable LetheClient client;

  private Session(Map<String, String> options, @Nullable Lease lease, Path certificates) {
    this.options = options;
    this.store = new Store(new ConfiguredBackends(options));
    this.lease = lease;
    this.certificates = certificates;
  }

  static Session embedded(DataFolder folder, Level level, @Nullable Path certificates) {
    return on(
        Lease.forCall(folder, level),
        Objects.requireNonNullElse(certificates, folder.certificates()));
  }

  public static Session on(Lease lease, Path certificates) {
    return new Session(lease.options(), lease, certificates);
  }

  static Session remote(Map<String, String> options, @Nullable Path certificates) {
    return new Session(
        options, null, Objects.requireNonNullElse(certificates, Path.of("certificates")));
  }

  public Store store() {
    return store;
  }

  public Configuration options() {
    return Configuration.fromMap(options);
  }

  /** Says whether the stack stops with this call, so that nothing would finish its erasures. */
  public boolean ownsStack() {
    return lease != null && lease.isOwner();
  }

  /**
   * Returns the call's client. It closes without waiting, since after a failure no answer may come.
   */
  public LetheClient client() {
    if (client == null) {
      client = new LetheClient(store.backends().kafka(), store.policy().topics());
    }
    return client;
  }

  /** Throws the reason if this call's own job has stopped. */
  public void checkJob() {
    if (lease != null) {
      lease.checkJob();
    }
  }

  /** Keeps a server's call alive until a signal ends the process, or its own job stops. */
  public int runUntilStopped() {
    return await(new CompletableFuture<Integer>());
  }

  /** Waits for a future, unless the job stops first. */
  public <T> T await(Future<T> future) {
    while (true) {
      try {
        return future.get(200, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillWaiting) {
        checkJob();
      } catch (ExecutionException | InterruptedException e) {
        throw new CompletionException(e);
      }
    }
  }

  /** Writes an erasure's certificate, over any from an earlier stage, and returns the file. */
  public Path save(Erasures erasures, Erasures.Status status) {
    return save(status.index() + ".json", erasures.certificate(status));
  }

  private Path save(String name, Certificate certificate) {
    try {
      if (!Files.isDirectory(certificates)) {
        PrivateFiles.createFolder(certificates);
      }
      Path draft = Files.createTempFile(certificates, ".", null);
      Files.write(draft, certificate.toJson());
      Path file = certificates.resolve(name).toAbsolutePath();
      return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Saves an erasure's certificate if it has one, and returns the fields that report on it. */
  public Json.Fields describe(Erasures erasures, Erasures.Status status) {
    return describe(status, status.hasCertificate() ? save(erasures, status) : null);
  }

  /** As above. If the subject was erased as an alias, the certificate is tied to their own id. */
  public Json.Fields describe(Erasures erasures, Erasures.Status status, Subject subject) {
    Ref ref = store.pepper().identify(subject).ref();
    int alias =
        erasures.entry(status.index()) instanceof Entry.Certified e ? e.aliases().indexOf(ref) : -1;
    if (alias < 0 || !status.hasCertificate()) {
      return describe(erasures, status);
    }
    String name = status.index() + "-alias-" + (alias + 1) + ".json";
    return describe(status, save(name, erasures.certificate(status, subject)));
  }

  private static Json.Fields describe(Erasures.Status status, @Nullable Path certificate) {
    return out -> {
      status.writeFields(out);
      Output.optional(out, "certificate", certificate);
    };
  }

  @Override
  public void close() {
    if (client != null) {
      client.close(Duration.ZERO);
    }
    store.close();
    if (lease != null) {
      lease.close();
    }
  }
}
