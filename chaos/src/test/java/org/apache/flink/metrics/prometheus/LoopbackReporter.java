package org.apache.flink.metrics.prometheus;

import io.prometheus.client.exporter.HTTPServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/**
 * Flink's Prometheus reporter on loopback, since the stock factory listens on every interface. It
 * is in Flink's package to reach the registry, and names a file in the folder "ports" for its port.
 */
public final class LoopbackReporter extends AbstractPrometheusReporter
    implements MetricReporterFactory {
  @Override
  public MetricReporter createMetricReporter(Properties settings) {
    try {
      HTTPServer server =
          new HTTPServer(
              new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), registry, true);
      Files.createFile(Path.of(settings.getProperty("ports"), Integer.toString(server.getPort())));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
