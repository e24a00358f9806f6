package dev.lethe.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Holds the code to the layout in docs/architecture.md. */
class LayoutTest {
  private static final List<String> MODULES =
      List.of(
          "core",
          "store",
          "operators",
          "sinks",
          "inference",
          "jobs",
          "client",
          "agents",
          "embedded",
          "console",
          "cli");
  private static final JavaClasses LETHE =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.lethe");

  @ParameterizedTest
  @CsvSource({
    "core, ''",
    "store, core",
    "operators, core store",
    "sinks, core store operators",
    "inference, core",
    "jobs, core store operators sinks",
    "client, core",
    "agents, core client",
    "console, core store client inference",
    "embedded, ''"
  })
  void aModule_usesOnlyThoseBelowIt(String module, String below) {
    forbid(
        module,
        MODULES.stream()
            .filter(other -> !other.equals(module) && !below.contains(other))
            .map(other -> "dev.lethe." + other));
  }

  @ParameterizedTest
  @CsvSource({
    "core, org.apache.flink org.apache.kafka java.sql javax.sql org.postgresql software.amazon",
    "store, org.apache.flink",
    "console, org.apache.flink",
    "inference, org.apache.flink java.sql",
    "embedded, org.apache.flink",
    "agents, org.apache.flink java.sql",
    "client, org.apache.flink java.sql software.amazon"
  })
  void aModule_isFreeOfTheFrameworksAboveIt(String module, String packages) {
    forbid(module, Stream.of(packages.split(" ", -1)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"core", "store", "operators", "inference", "agents", "console", "cli"})
  void thePackagesOfAModule_formNoCycle(String module) {
    slices().matching("dev.lethe." + module + ".(*)..").should().beFreeOfCycles().check(LETHE);
  }

  @Test
  void theTableOfModules_namesEachModuleOfTheBuildOnce() throws IOException {
    String page = Files.readString(Path.of("../docs/architecture.md"));
    String table = page.substring(page.indexOf("| Module | Holds |")).split("\n\n", 2)[0];
    String firstColumn = table.replaceAll("(?m) \\| .*", "");

    assertThat(all("`(.+?)`", firstColumn))
        .containsExactlyInAnyOrderElementsOf(
            all("<module>(.+?)</module>", Files.readString(Path.of("../pom.xml"))));
  }

  private static List<String> all(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1)).toList();
  }

  private static void forbid(String module, Stream<String> packages) {
    noClasses()
        .that()
        .resideInAPackage("dev.lethe." + module + "..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages.map(name -> name + "..").toArray(String[]::new))
        .check(LETHE);
  }
}
