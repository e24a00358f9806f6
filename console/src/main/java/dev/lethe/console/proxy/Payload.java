package dev.lethe.console.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Locale;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.MimeTypes;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;

/** Reads a body as text, or refuses it. */
final class Payload {
  static final int MAX_BYTES = 4 << 20;

  /** Those that agree with UTF-8 on ASCII. Some clients declare Latin-1 whatever they send. */
  private static final Set<String> CHARSETS = Set.of("utf-8", "utf8", "us-ascii", "iso-8859-1");

  private Payload() {}

  static String read(Request request) {
    if (request.getLength() > MAX_BYTES) {
      throw Refusal.TOO_LARGE.problem();
    }
    for (String type : request.getHeaders().getValuesList(HttpHeader.CONTENT_TYPE)) {
      String charset = MimeTypes.getCharsetFromContentType(type.toLowerCase(Locale.ROOT));
      if (charset != null && !CHARSETS.contains(charset.toLowerCase(Locale.ROOT))) {
        throw Refusal.UNDECODABLE.problem();
      }
    }
    String coding =
        String.join(",", request.getHeaders().getCSV(HttpHeader.CONTENT_ENCODING, false));
    try {
      byte[] sent = bounded(Content.Source.asInputStream(request));
      return text(
          switch (coding.toLowerCase(Locale.ROOT)) {
            case "", "identity" -> sent;
            case "gzip", "x-gzip" -> unpack(new GZIPInputStream(new ByteArrayInputStream(sent)));
            case "deflate" -> unpack(new InflaterInputStream(new ByteArrayInputStream(sent)));
            default -> throw Refusal.UNDECODABLE.problem();
          });
    } catch (IOException e) {
      throw Refusal.UNDECODABLE.problem();
    }
  }

  private static byte[] unpack(InflaterInputStream in) throws IOException {
    try (in) {
      return bounded(in);
    }
  }

  private static byte[] bounded(InputStream in) throws IOException {
    byte[] bytes = in.readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw Refusal.TOO_LARGE.problem();
    }
    return bytes;
  }

  private static String text(byte[] bytes) throws CharacterCodingException {
    String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    // UTF-16 can pass for UTF-8, with these between its letters.
    if (text.indexOf(0) >= 0) {
      throw Refusal.UNDECODABLE.problem();
    }
    return text;
  }
}
