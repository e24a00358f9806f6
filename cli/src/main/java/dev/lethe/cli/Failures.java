package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.stack.Shutdown;
import dev.lethe.core.LetheException;
import dev.lethe.embedded.EmbeddedServerException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Tells the user why a call did not run. Only a bug gets a stack trace. */
final class Failures {
  private Failures() {}

  /** Keeps it short, since a page of help would scroll the cause away. */
  static int reportUsage(ParameterException wrong) {
    CommandLine command = wrong.getCommandLine();
    if (command.getParent() == null && command.getParseResult().originalArgs().isEmpty()) {
      command.usage(System.err);
      return Lethe.FAILED;
    }
    Output.note("lethe: " + wrong.getMessage());
    UnmatchedArgumentException.printSuggestions(wrong, command.getErr());
    Output.note("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
    return Lethe.FAILED;
  }

  static int report(Throwable failure) {
    if (Shutdown.hasBegun()) {
      return Lethe.FAILED;
    }
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof LetheException || cause instanceof EmbeddedServerException) {
        Output.note("lethe: " + cause.getMessage());
        return Lethe.FAILED;
      }
      if (cause instanceof FileSystemException file) {
        Output.note("lethe: " + file.getFile() + ": " + why(file));
        return Lethe.FAILED;
      }
    }
    LoggerFactory.getLogger(Lethe.class).error("Unexpected failure", failure);
    return Lethe.FAILED;
  }

  private static String why(FileSystemException failure) {
    if (failure instanceof NoSuchFileException) {
      return "no such file";
    }
    if (failure instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (failure instanceof FileAlreadyExistsException) {
      return "a file of that name is in the way";
    }
    return Objects.requireNonNullElse(failure.getReason(), failure.getClass().getSimpleName());
  }
}
