package dev.lethe.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Dependencies point towards core. */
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
    "agents, org.apache.flink java.sql",
    "client, org.apache.flink java.sql software.amazon"
  })
  void aModule_isFreeOfTheFrameworksAboveIt(String module, String packages) {
    forbid(module, Stream.of(packages.split(" ", -1)));
  }

  @Test
  void thePackagesOfCore_formNoCycle() {
    slices().matching("dev.lethe.core.(*)..").should().beFreeOfCycles().check(LETHE);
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
