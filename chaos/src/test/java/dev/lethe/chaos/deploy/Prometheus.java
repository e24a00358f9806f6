package dev.lethe.chaos.deploy;

import dev.lethe.embedded.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.metrics.prometheus.LoopbackReporter;
import org.apache.flink.metrics.prometheus.PrometheusReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** The Prometheus plug-in of a cluster, and a scraper for its endpoints. */
final class Prometheus {
  private final HttpClient http = HttpClient.newHttpClient();
  private final Path plugins;
  private final Path ports;

  Prometheus(Path dir) throws IOException, URISyntaxException {
    plugins = dir.resolve("plugins");
    ports = Files.createDirectories(dir.resolve("ports"));
    Path jar =
        Files.copy(
            Path.of(
                PrometheusReporter.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI()),
            Files.createDirectories(plugins.resolve("prometheus")).resolve("prometheus.jar"));
    String reporter = "/" + LoopbackReporter.class.getName().replace('.', '/') + ".class";
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        InputStream bytes = LoopbackReporter.class.getResourceAsStream(reporter)) {
      Files.copy(bytes, zip.getPath(reporter));
      Files.writeString(
          zip.getPath("META-INF/services", MetricReporterFactory.class.getName()),
          LoopbackReporter.class.getName());
    }
  }

  Path plugins() {
    return plugins;
  }

  Map<String, String> options() {
    return Map.of(
        "metrics.reporter.prometheus.factory.class", LoopbackReporter.class.getName(),
        "metrics.reporter.prometheus.ports", ports.toString());
  }

  /** Returns the sample lines of all processes. */
  List<String> scrape() throws IOException, InterruptedException {
    List<String> samples = new ArrayList<>();
    for (String port : ports.toFile().list()) {
      URI endpoint = URI.create("http://" + Loopback.HOST + ":" + port + "/metrics");
      http.send(HttpRequest.newBuilder(endpoint).build(), HttpResponse.BodyHandlers.ofLines())
          .body()
          .filter(line -> !line.startsWith("#"))
          .forEach(samples::add);
    }
    return samples;
  }

  /** Returns the values of an operator's metric, in the series that have all of these labels. */
  static List<Double> values(List<String> samples, String metric, String... labels) {
    return samples.stream()
        .filter(line -> line.startsWith("flink_taskmanager_job_task_operator_" + metric + "{"))
        .filter(line -> Stream.of(labels).allMatch(line::contains))
        .map(line -> Double.valueOf(line.substring(line.lastIndexOf(' '))))
        .toList();
  }
}
