package dev.lethe.core.merkle;

import dev.lethe.core.LetheException;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.List;
import java.util.zip.GZIPInputStream;

/** A log served below an http or https URL. */
public record HttpSource(String prefix) implements TileSource {
  private static final int TIMEOUT_MILLIS = 30_000;

  @Override
  public List<byte[]> candidates(String path) {
    String url = prefix + (prefix.endsWith("/") ? "" : "/") + path;
    try {
      // Unlike java.net.http, this client times out on a body that stalls.
      HttpURLConnection http = (HttpURLConnection) new URL(url).openConnection();
      http.setConnectTimeout(TIMEOUT_MILLIS);
      http.setReadTimeout(TIMEOUT_MILLIS);
      http.setRequestProperty("Accept-Encoding", "gzip, identity");
      int status = http.getResponseCode();
      if (status != HttpURLConnection.HTTP_OK) {
        http.disconnect();
        if (status == HttpURLConnection.HTTP_NOT_FOUND || status == HttpURLConnection.HTTP_GONE) {
          return List.of();
        }
        throw new LetheException("cannot read " + url + ": HTTP status " + status);
      }
      boolean gzip = "gzip".equalsIgnoreCase(http.getContentEncoding());
      try (InputStream body = http.getInputStream();
          InputStream in = gzip ? new GZIPInputStream(body) : body) {
        return List.of(Limits.read(in, path));
      }
    } catch (IOException e) {
      throw new LetheException("cannot read " + url + ": " + e, e);
    }
  }
}
