package dev.lethe.chaos.rig;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder that is a small tmpfs of its own where this user may mount one. Only that is filled. */
public final class Disk implements AutoCloseable {
  private final Path dir;
  private final boolean mounted;

  Disk(Path dir) throws IOException {
    this.dir = Files.createDirectories(dir);
    mounted =
        Child.succeeds("sh", "-c", "mount -t tmpfs -o size=256m lethe \"$0\"", dir.toString());
  }

  public Path dir() {
    return dir;
  }

  public boolean canFill() {
    return mounted;
  }

  /** Takes up all the room that is free now. */
  public void fill() throws IOException {
    if (!mounted) {
      throw new IllegalStateException(dir + " is not a disk of its own");
    }
    try (OutputStream ballast = Files.newOutputStream(ballast(), CREATE, APPEND)) {
      byte[] block = new byte[1 << 20];
      while (true) {
        ballast.write(block);
      }
    } catch (IOException e) {
      if (!String.valueOf(e.getMessage()).contains("No space left")) {
        throw e;
      }
    }
  }

  public void free() throws IOException {
    Files.deleteIfExists(ballast());
  }

  @Override
  public void close() throws IOException {
    if (mounted && !Child.succeeds("umount", "--lazy", dir.toString())) {
      throw new IOException("could not unmount " + dir);
    }
  }

  private Path ballast() {
    return dir.resolve("ballast");
  }
}
