package dev.lethe.cli;

import static dev.lethe.cli.Call.lethe;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.note.LocalSigner;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Calls that start no stack. */
class UsageTest {
  @TempDir Path scratch;

  static Stream<String> commands() {
    return Stream.concat(
        new picocli.CommandLine(new Lethe()).getSubcommands().keySet().stream(),
        Stream.of("log verify", "log watch", "token create", "token list", "token revoke"));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void help_saysWhatACommandDoesAndFitsATerminal(String command) {
    Call help = lethe((Object[]) (command + " --help").split(" ", -1)).exits(0);

    assertThat(help.out())
        .matches("(?s)[A-Z].*\\.\\RUsage: lethe " + command + " .*Exit status.*")
        .doesNotContain("Provable erasure for AI agent memory");
    assertThat(help.out().lines()).allMatch(line -> line.length() <= 100);
    assertThat(help.err()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "forgetify, forgetify",
    "log, subcommand",
    "run, FILE",
    "run DIR/absent.jsonl --data DIR/data, no such file",
    "run DIR --data DIR/data, is a folder",
    "erase --data DIR/data, --subject",
    "erase --subject= --data DIR/data, is empty",
    "erase --subject ada, --data DIR or --config FILE",
    "erase --subject ada --data DIR/data --config DIR/c.yaml, --data DIR or --config FILE",
    "erase --subject ada --data DIR/data, holds no Lethe data",
    "erase --subject ada --dry-run --data DIR/data, holds no Lethe data",
    "recall --subject ada --data DIR/data, holds no Lethe data",
    "recall --subject ada --config DIR/c.yaml, no such file",
    "status --tenant acme --data DIR/data, --subject",
    "certificate first --data DIR/data, first",
    "verify DIR/c.json, --key",
    "verify DIR/c.json --key DIR/log.vkey, no such file",
    "verify DIR/c.json --key DIR, is a folder",
    "recall --subject ada --config DIR, is a folder",
    "run - --dat DIR, --data",
    "keygen --name example.com/log, --out"
  })
  void wrongUsage_exitsWithTwoNamesTheCauseAndCreatesNothing(String call, String cause) {
    Object[] arguments =
        Stream.of(call.split(" ", -1))
            .map(word -> word.replace("DIR", scratch.toString()))
            .toArray();

    Call wrong = lethe(arguments).exits(2);

    assertThat(wrong.out()).isEmpty();
    assertThat(wrong.err()).contains(cause).startsWith("lethe: ").doesNotContain("\tat ");
    assertThat(wrong.err().lines()).hasSizeLessThanOrEqualTo(3);
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void withoutACommand_itListsThemOrNamesTheRelease() {
    assertThat(lethe().exits(2).err()).contains("Commands:", "demo");
    assertThat(lethe("--version").exits(0).out()).startsWith("lethe ");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "UTF-8 | lethe:\\n\\tcontroller: hunter2 | line 2, column 1",
        "UTF-8 | lethe:\\nstores: {crm: {type: sql}} | did you mean lethe.stores.crm.type?",
        "UTF-8 | api.guard.protected-paths: [/srv] | did you mean lethe.api.guard.protected-paths?",
        "UTF-8 | Lethe: {controller: hunter2} | did you mean lethe.controller?",
        "UTF-8 | lethe.controller: a\\nlethe: {controller: hunter2} | lethe.controller is set twice",
        "windows-1252 | lethe.controller: Köln | save it as UTF-8"
      })
  void aSlipInAConfigurationFile_isNamedInOneLine(String charset, String yaml, String cause)
      throws IOException {
    Path file =
        Files.writeString(
            scratch.resolve("c.yaml"), yaml.translateEscapes(), Charset.forName(charset));

    Call wrong = lethe("status", "--config", file).exits(2);

    assertThat(wrong.err()).hasLineCount(1).contains(cause).doesNotContain("hunter2");
  }

  @Test
  void aKeyInUtf16OrAFileAsTheDataFolder_isNamed() throws IOException {
    String key = LocalSigner.generate("example.com/log").verifierKey().toString();
    Path file = Files.writeString(scratch.resolve("log.vkey"), key, StandardCharsets.UTF_16);

    assertThat(lethe("verify", file, "--key", file).exits(2).err())
        .isEqualToIgnoringNewLines("lethe: " + file + ": save it as UTF-8 text");
    assertThat(lethe("run", file, "--data", file).exits(2).err())
        .isEqualToIgnoringNewLines("lethe: " + file + " is a file; --data takes a folder");
  }

  @Test
  void keygen_writesAPrivateKeyOnceAndPrintsItsPublicHalf() throws IOException {
    Path file = scratch.resolve("log.signing");

    Call made = lethe("keygen", "--name", "example.com/log", "--out", file).exits(0);
    lethe("keygen", "--name", "example.com/log", "--out", file).exits(2);

    assertThat(LocalSigner.parse(Files.readString(file)).verifierKey())
        .hasToString(made.out().strip());
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }
}
