package dev.lethe.store.objects;

import dev.lethe.embedded.Loopback;
import dev.lethe.store.drill.Programs;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.Utils;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** A real S3 server with Object Lock, on loopback. Its access key and secret are both "test". */
public final class SeaweedFs implements AutoCloseable {
  /** A bucket with Object Lock, ready when {@link #start} returns. */
  public static final String BUCKET = "locked";

  private static final String CREDENTIAL = "test";

  private static SeaweedFs shared;

  private final Process process;
  private final URI endpoint;
  private final S3Client client;

  private SeaweedFs(ProcessBuilder weed, Path log, URI endpoint) {
    this.endpoint = endpoint;
    client =
        S3Client.builder()
            .httpClientBuilder(UrlConnectionHttpClient.builder())
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(CREDENTIAL, CREDENTIAL)))
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .region(Region.US_EAST_1)
            .endpointOverride(endpoint)
            .forcePathStyle(true)
            .build();
    process = Programs.serve(weed, log, client::listBuckets);
  }

  /** Returns one server for the tests of this JVM, which keep apart by their prefixes. */
  public static synchronized SeaweedFs shared() {
    if (shared == null) {
      try {
        Path folder = Files.createTempDirectory("lethe-s3");
        shared = start(folder);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> shared.closeAndDelete(folder)));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return shared;
  }

  /** Starts {@code weed} from PATH, with its data and {@code weed.log} in the folder. */
  public static SeaweedFs start(Path folder) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "weed",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-master.telemetry=false",
                "-master.volumeSizeLimitMB=64",
                "-volume.max=100",
                "-filer.localSocket=filer.sock",
                "-s3",
                "-s3.localSocket=s3.sock",
                "-s3.port.iceberg=0"));
    int port = 0;
    List<ServerSocket> reserved = new ArrayList<>();
    for (String service : List.of("master", "volume", "filer", "s3")) {
      for (String option : List.of("port.grpc", "port")) {
        ServerSocket socket = Loopback.bind(0);
        reserved.add(socket);
        port = socket.getLocalPort();
        command.add("-" + service + "." + option + "=" + port);
      }
    }
    for (ServerSocket socket : reserved) {
      socket.close();
    }
    Path log = Files.createDirectories(folder).resolve("weed.log");
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("AWS_ACCESS_KEY_ID", CREDENTIAL);
    builder.environment().put("AWS_SECRET_ACCESS_KEY", CREDENTIAL);
    SeaweedFs server = new SeaweedFs(builder, log, URI.create("http://127.0.0.1:" + port));
    try {
      server.client.createBucket(r -> r.bucket(BUCKET).objectLockEnabledForBucket(true));
      // The first write waits many seconds for the server to finish starting.
      server.client.putObject(r -> r.bucket(BUCKET).key("ready"), RequestBody.fromString("yes"));
      return server;
    } catch (RuntimeException e) {
      server.close();
      throw new AssertionError("SeaweedFS did not start:\n" + Files.readString(log), e);
    }
  }

  /** Returns settings for a folder of {@link #BUCKET}, locked for a day. */
  public S3Store.Settings settings(String prefix) {
    return settings(BUCKET, prefix, Duration.ofDays(1));
  }

  public S3Store.Settings settings(String bucket, String prefix, Duration retention) {
    return new S3Store.Settings(
        bucket, prefix, "us-east-1", endpoint, S3Store.LockMode.COMPLIANCE, retention);
  }

  /** Returns a client with every permission, to do what Lethe never would. */
  public S3Client client() {
    return client;
  }

  @Override
  public void close() {
    client.close();
    Programs.kill(process);
  }

  private void closeAndDelete(Path folder) {
    close();
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
