package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.cli.api.Served;
import dev.lethe.examples.Examples;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Runs a program of {@code examples/} in this JVM. */
public final class Example {
  private Example() {}

  /** Returns the lines that it printed. */
  public static List<String> run(String name, Served served) throws Exception {
    Path token =
        Files.writeString(served.rig.folder().root().resolve("token"), served.admin.token());
    PrintStream usual = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      Examples.main(name, served.admin.server().toString(), token.toString());
    } finally {
      System.setOut(usual);
    }
    return printed.toString(UTF_8).lines().toList();
  }
}
