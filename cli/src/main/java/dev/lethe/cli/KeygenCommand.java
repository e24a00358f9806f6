package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.EmbeddedStack;
import dev.lethe.cli.stack.Lease;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.LetheException;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Installation;
import dev.lethe.store.PrivateFiles;
import dev.lethe.store.Store;
import dev.lethe.store.log.Anchorer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** {@code lethe keygen}. */
@CommandLine.Command(
    name = "keygen",
    header = "Make an Ed25519 key that signs checkpoints, and print its verifier key.",
    description =
        "With --name and --out, writes a key for a new log. With --data, hands an embedded log over to a new key; old certificates stay verifiable with log.vkey.")
final class KeygenCommand implements Callable<Integer> {
  @Option(
      names = "--name",
      paramLabel = "ORIGIN",
      description = "The log's name, such as example.com/lethe.")
  @Nullable String name;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Where the private key goes. It must not exist.")
  @Nullable Path out;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "An embedded stack's folder. The stack must not be running.")
  @Nullable Path data;

  @Override
  public Integer call() throws IOException {
    if (name != null && out != null && data == null) {
      LocalSigner signer = LocalSigner.generate(name);
      if (!PrivateFiles.create(
          out.toAbsolutePath(), (signer.exposeSecret() + "\n").getBytes(UTF_8))) {
        throw new LetheException(out + " exists, and a key is never overwritten");
      }
      System.out.println(signer.verifierKey());
    } else if (data != null && name == null && out == null) {
      System.out.println(succeed(new DataFolder(data)));
    } else {
      throw new LetheException("give either --name and --out, or --data");
    }
    return Lethe.OK;
  }

  /** Both keys sign the checkpoint that announces the new one. Then the old one is deleted. */
  private static VerifierKey succeed(DataFolder folder) throws IOException {
    if (!folder.exists()) {
      throw new LetheException(folder.root() + " holds no Lethe data");
    }
    try (Lease lease = Lease.exclusive(folder, Level.SERVERS, EmbeddedStack.Settings.FOR_A_CALL)) {
      List<Path> old = folder.signingKeys();
      VerifierKey successor = folder.addSigningKey(folder.origin());
      announce(folder, lease);
      for (Path key : old) {
        Files.delete(key);
      }
      announce(folder, lease);
      return successor;
    }
  }

  private static void announce(DataFolder folder, Lease lease) {
    Map<String, String> options = new HashMap<>(lease.options());
    options.putAll(folder.options());
    try (Store store = new Store(new ConfiguredBackends(options))) {
      Installation.prepare(store);
      Anchorer.catchUp(store);
    }
  }
}
