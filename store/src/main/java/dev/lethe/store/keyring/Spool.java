package dev.lethe.store.keyring;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Primitives;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.BiConsumer;

/** An export's pieces on their way to the bucket, in a temporary file that a crash removes too. */
final class Spool implements AutoCloseable {
  private record Piece(String hash, long start, int length) {}

  private final FileChannel file;
  private final List<Piece> pieces = new ArrayList<>();

  Spool() {
    try {
      file =
          FileChannel.open(
              Files.createTempFile("lethe-export", null), READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Returns what a piece is stored under. */
  static String hash(byte[] piece) {
    return HexFormat.of().formatHex(Primitives.sha256(piece));
  }

  /** Returns the piece's hash. */
  String add(byte[] bytes) {
    try {
      Piece piece = new Piece(hash(bytes), file.position(), bytes.length);
      Channels.newOutputStream(file).write(bytes);
      pieces.add(piece);
      return piece.hash();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  /** Drops the pieces of a transaction that is being repeated. */
  void clear() {
    pieces.clear();
  }

  void forEach(BiConsumer<String, byte[]> visitor) {
    try {
      for (Piece piece : pieces) {
        InputStream in = Channels.newInputStream(file.position(piece.start()));
        visitor.accept(piece.hash(), in.readNBytes(piece.length()));
      }
    } catch (IOException e) {
      throw failure(e);
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static LetheException failure(IOException e) {
    return new LetheException("a keyring export cannot use the temporary folder: " + e, e);
  }
}
