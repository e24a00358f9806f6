package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Scanner;
import java.util.StringJoiner;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;

/** Requests byte by byte, as no HTTP client would let a test send them. */
final class RawHttp {
  private RawHttp() {}

  static byte[] head(String method, String target, String host, String... headers) {
    StringJoiner lines = new StringJoiner("\r\n", "", "\r\n\r\n");
    lines.add(method + " " + target + " HTTP/1.1").add("Host: " + host);
    Stream.of(headers).forEach(lines::add);
    return lines.toString().getBytes(UTF_8);
  }

  static String send(int port, byte[] request) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      socket.getOutputStream().write(request);
      return outcome(socket);
    }
  }

  /** Returns an answer's status, and its code if it has one. */
  static String outcome(Socket socket) throws IOException {
    socket.setSoTimeout(60_000);
    Scanner in = new Scanner(socket.getInputStream(), UTF_8);
    String head = in.useDelimiter("\r\n\r\n").next();
    String status = head.substring("HTTP/1.1 ".length()).substring(0, 3);
    if (!head.contains("problem+json")) {
      return status;
    }
    in.findWithinHorizon("\"code\":\"([a-z-]+)\"", 0);
    return status + " " + in.match().group(1);
  }

  static byte[] gzip(byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  static byte[] concat(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
