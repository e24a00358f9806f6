package dev.lethe.inference.hub;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URL;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.crypto.digests.SHA256Digest;

/**
 * The hub's answer to a request for a file.
 *
 * @param first the hub's own answer, which names the commit and the checksum
 * @param last the answer with the bytes, often from a content network
 */
record HubFile(HttpURLConnection first, HttpURLConnection last) implements AutoCloseable {
  private static final int TIMEOUT_MILLIS = 60_000;
  private static final int MAX_REDIRECTS = 5;
  private static final Pattern SHA_256 = Pattern.compile("[0-9a-f]{64}");

  static HubFile open(String method, URL url, Optional<String> token) throws IOException {
    if (!url.getProtocol().startsWith("http")) {
      throw new IOException("HF_ENDPOINT must be an http or https URL");
    }
    HttpURLConnection first = send(method, url, token);
    HttpURLConnection last = first;
    for (int hop = 0; hop < MAX_REDIRECTS && isRedirect(last); hop++) {
      URL next = new URL(last.getURL(), last.getHeaderField("Location"));
      if (!next.getProtocol().equals("https") && !next.getProtocol().equals(url.getProtocol())) {
        throw new IOException("it redirects to an insecure address");
      }
      last =
          send(
              method, next, token.filter(secret -> next.getAuthority().equals(url.getAuthority())));
      // A renamed model redirects once before the hub answers for the file.
      first = first.getHeaderField("X-Repo-Commit") == null ? last : first;
    }
    return new HubFile(first, last);
  }

  boolean exists() throws IOException {
    int status = last.getResponseCode();
    return switch (status) {
      case HttpURLConnection.HTTP_OK -> true;
      case HttpURLConnection.HTTP_NOT_FOUND -> false;
      case HttpURLConnection.HTTP_UNAUTHORIZED, HttpURLConnection.HTTP_FORBIDDEN ->
          throw new IOException(
              "HTTP status "
                  + status
                  + "; check the name, and set HF_TOKEN if the model is private");
      default -> throw new IOException("HTTP status " + status);
    };
  }

  String commit() {
    return Objects.toString(first.getHeaderField("X-Repo-Commit"), "");
  }

  void copyTo(OutputStream out, String file, Progress progress) throws IOException {
    long total = last.getContentLengthLong();
    long done = 0;
    // The hub states a checksum for large files only.
    Matcher expected = SHA_256.matcher(Objects.toString(first.getHeaderField("X-Linked-Etag"), ""));
    boolean checked = expected.find();
    SHA256Digest digest = new SHA256Digest();
    byte[] buffer = new byte[1 << 16];
    try (InputStream in = last.getInputStream()) {
      for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
        if (Thread.currentThread().isInterrupted()) {
          throw new InterruptedIOException();
        }
        out.write(buffer, 0, read);
        if (checked) {
          digest.update(buffer, 0, read);
        }
        done += read;
        progress.update("kB of " + file, done / 1000, total / 1000);
      }
    }
    byte[] sum = new byte[digest.getDigestSize()];
    digest.doFinal(sum, 0);

    if (done < total || (checked && !expected.group().equals(HexFormat.of().formatHex(sum)))) {
      throw new IOException(file + " arrived cut short or damaged; try again");
    }
  }

  @Override
  public void close() {
    first.disconnect();
    last.disconnect();
  }

  private static boolean isRedirect(HttpURLConnection http) throws IOException {
    return http.getResponseCode() / 100 == 3 && http.getHeaderField("Location") != null;
  }

  private static HttpURLConnection send(String method, URL url, Optional<String> token)
      throws IOException {
    // Unlike java.net.http, this client times out on a body that stalls.
    HttpURLConnection http = (HttpURLConnection) url.openConnection();
    http.setRequestMethod(method);
    http.setInstanceFollowRedirects(false);
    http.setConnectTimeout(TIMEOUT_MILLIS);
    http.setReadTimeout(TIMEOUT_MILLIS);
    token.ifPresent(secret -> http.setRequestProperty("Authorization", "Bearer " + secret));
    return http;
  }
}
