package dev.lethe.store.vault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.Provider;
import java.security.Security;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("outside")
class SoftHsmTest extends DestroyingVaultContract {
  private static final Path LIBRARY =
      Path.of(System.getProperty("softhsm.library", "/usr/lib/softhsm/libsofthsm2.so"));
  private static final String PIN = "test-pin";

  @TempDir static Path tokens;
  private static long slot;
  private static long emptySlot;
  private static long lockedSlot;
  private static Provider inspector;

  /** SoftHSM looks for tokens once in a process, so all are made first. */
  @BeforeAll
  static void makeTokens() throws Exception {
    assertThat(LIBRARY).as("this suite needs SoftHSM 2 (Debian: softhsm2)").exists();
    Files.writeString(
        Path.of(System.getenv("SOFTHSM2_CONF")), "directories.tokendir = " + tokens + "\n");
    slot = makeToken();
    emptySlot = makeToken();
    lockedSlot = makeToken();
    inspector =
        Security.getProvider("SunPKCS11")
            .configure("--name = test\nlibrary = " + LIBRARY + "\nslot = " + slot);
  }

  @AfterEach
  void emptyTheToken() throws Exception {
    KeyStore token = token();
    for (String label : Collections.list(token.aliases())) {
      token.deleteEntry(label);
    }
  }

  @Override
  Vault connect() {
    return new Pkcs11Vault(new Pkcs11Vault.Settings(LIBRARY, slot, PIN));
  }

  @Override
  Vault connectToTheWrongPlace() {
    return new Pkcs11Vault(new Pkcs11Vault.Settings(LIBRARY, emptySlot, PIN));
  }

  @Test
  void keysCannotBeReadOffTheToken() throws Exception {
    KeyStore token = token();
    List<String> labels = Collections.list(token.aliases());

    assertThat(labels).hasSize(2);
    for (String label : labels) {
      assertThat(token.getKey(label, null).getEncoded()).isNull();
    }
  }

  @Test
  void keysMadeAndDestroyedByAnotherProcessAreSeenAndLeaveTheDisk() throws Exception {
    byte[] wrapped = vault.wrap("root-1", key);
    List<Path> before = keyFiles();

    run(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-cp",
        System.getProperty("java.class.path"),
        Rotate.class.getName(),
        LIBRARY.toString(),
        Long.toString(slot));

    assertThat(vault.roots()).containsExactly("root-2");
    assertThat(vault.unwrap("root-2", vault.wrap("root-2", key)).exposeSecret())
        .isEqualTo(key.exposeSecret());
    assertThatThrownBy(() -> vault.unwrap("root-1", wrapped)).isInstanceOf(RootGoneException.class);
    assertThat(before).filteredOn(Files::notExists).hasSize(1);
  }

  @Test
  void wrongPinSlotOrLibraryIsUnavailableAndThePinIsNotShown() {
    for (Pkcs11Vault.Settings wrong :
        List.of(
            new Pkcs11Vault.Settings(LIBRARY, lockedSlot, "wrong-pin"),
            new Pkcs11Vault.Settings(LIBRARY, 12345, PIN),
            new Pkcs11Vault.Settings(tokens.resolve("no such library.so"), slot, PIN))) {
      assertThatThrownBy(() -> new Pkcs11Vault(wrong))
          .isInstanceOf(VaultUnavailableException.class)
          .hasMessageNotContaining(wrong.pin());
    }
  }

  /** The other process. */
  static final class Rotate {
    private Rotate() {}

    public static void main(String[] args) {
      try (Vault vault =
          new Pkcs11Vault(
              new Pkcs11Vault.Settings(Path.of(args[0]), Long.parseLong(args[1]), PIN))) {
        vault.create("root-2");
        vault.destroy("root-1");
      }
    }
  }

  private static List<Path> keyFiles() throws IOException {
    try (Stream<Path> files = Files.walk(tokens)) {
      return files.filter(file -> file.toString().endsWith(".object")).toList();
    }
  }

  private static KeyStore token() throws Exception {
    KeyStore token = KeyStore.getInstance("PKCS11", inspector);
    token.load(null, PIN.toCharArray());
    return token;
  }

  private static long makeToken() throws Exception {
    String output =
        run(
                "softhsm2-util",
                "--init-token",
                "--free",
                "--label",
                "lethe",
                "--pin",
                PIN,
                "--so-pin",
                PIN)
            .strip();
    return Long.parseLong(output.substring(output.lastIndexOf(' ') + 1));
  }

  private static String run(String... command) throws Exception {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
    return output;
  }
}
