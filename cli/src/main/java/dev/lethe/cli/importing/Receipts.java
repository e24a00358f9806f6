package dev.lethe.cli.importing;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Outcome;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * A folder with a file for each range whose rows are all answered. A file is named for what the
 * range held, so a range that has changed since is read again.
 */
record Receipts(String folder) implements Serializable {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();

  /** What became of a range's rows. It holds no value of any. */
  record Receipt(int v, long stored, List<LeftOut> leftOut) {}

  /**
   * A row that is not in Lethe.
   *
   * @param place its table's oid and its ctid
   */
  record LeftOut(String place, Outcome outcome, String code, String reason) {}

  Optional<Receipt> find(Range range) {
    try {
      Receipt receipt = JSON.readValue(Files.readAllBytes(file(range)), Receipt.class);
      if (receipt.v() != VERSION) {
        throw new IOException("it has the unknown version " + receipt.v());
      }
      return Optional.of(receipt);
    } catch (NoSuchFileException notYet) {
      return Optional.empty();
    } catch (IOException e) {
      throw new LetheException("cannot read " + file(range) + "; delete it: " + e.getMessage(), e);
    }
  }

  boolean has(Range range) {
    return Files.exists(file(range));
  }

  void write(Range range, long stored, List<LeftOut> leftOut) throws IOException {
    PrivateFiles.replace(
        file(range), JSON.writeValueAsBytes(new Receipt(VERSION, stored, leftOut)));
  }

  private Path file(Range range) {
    return Path.of(folder, "%d-%d-%x.json".formatted(range.number(), range.rows(), range.print()));
  }
}
