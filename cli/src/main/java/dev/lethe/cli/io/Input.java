package dev.lethe.cli.io;

import dev.lethe.core.LetheException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that the user names, where "-" is standard input. */
public final class Input {
  private Input() {}

  public static InputStream open(Path file) throws IOException {
    if (isStandard(file)) {
      return System.in;
    }
    if (Files.isDirectory(file)) {
      throw new LetheException(file + " is a folder; give a file");
    }
    return Files.newInputStream(file);
  }

  /** Returns 0 where it is not known. */
  public static long size(Path file) throws IOException {
    return isStandard(file) ? 0 : Files.size(file);
  }

  private static boolean isStandard(Path file) {
    return file.toString().equals("-");
  }
}
