package dev.lethe.chaos.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import dev.lethe.jobs.ConfiguredBackends;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The files under deploy/ against the code and the docs. .ci/deploy runs their own tools. */
class ManifestsTest {
  private static final YAMLMapper YAML = new YAMLMapper();
  private static final TypeReference<Map<String, String>> OPTIONS = new TypeReference<>() {};

  @Test
  void theJobAcceptsTheOptionsOfTheFlinkDeploymentAndOfCompose() throws IOException {
    Map<String, String> compose =
        YAML.readValue(yaml("flink/compose.yaml").path("x-options").asText(), OPTIONS);

    assertThat(new ConfiguredBackends(deploymentOptions()).policy().origin())
        .isEqualTo("example.com/lethe");
    assertThat(new ConfiguredBackends(compose).policy().origin()).isEqualTo("example.com/lethe");
  }

  @Test
  void everyOptionThatTerraformPrints_hasItsPlaceInTheFlinkDeployment() throws IOException {
    List<String> printed = matches("(?m)^ +([\\w.-]+): ", "deploy/aws/outputs.tf");

    assertThat(printed).isNotEmpty().isSubsetOf(deploymentOptions().keySet());
  }

  @Test
  void theFlinkDeployment_fitsTheOperatorsSchemaWithNoUnknownField() throws IOException {
    JsonSchema schema = operatorSchema();
    ObjectNode deployment = (ObjectNode) yaml("flink/flinkdeployment.yaml");
    deployment.remove(List.of("apiVersion", "kind", "metadata"));
    // This release of the operator is older than Flink 2.3.
    deployment.withObject("/spec").remove("flinkVersion");

    assertThat(schema.validate(deployment)).isEmpty();

    deployment.withObject("/spec/podTemplate/spec").put("volumez", "");
    assertThat(schema.validate(deployment)).hasSize(1);
  }

  @Test
  void everyAlert_hasATestAndAnEntryInTheRunbook() throws IOException {
    List<String> alerts = yaml("monitoring/alerts.yaml").findValuesAsText("alert");

    assertThat(matches("(?m)^### (Lethe\\w+)$", "docs/runbook.md")).isEqualTo(alerts);
    assertThat(matches("alertname=\"(\\w+)\"", "deploy/monitoring/alerts.test.yaml"))
        .containsAll(alerts);
    assertThat(yaml("monitoring/alerts.yaml").findValuesAsText("runbook"))
        .isEqualTo(
            alerts.stream()
                .map(name -> "docs/runbook.md#" + name.toLowerCase(Locale.ROOT))
                .toList());
  }

  private static JsonSchema operatorSchema() throws IOException {
    try (InputStream crd =
        ManifestsTest.class.getResourceAsStream(
            "/META-INF/fabric8/flinkdeployments.flink.apache.org-v1.yml")) {
      JsonNode schema = YAML.readTree(crd).at("/spec/versions/0/schema/openAPIV3Schema");
      close(schema);
      return JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7).getSchema(schema);
    }
  }

  /** Kubernetes refuses the fields that a schema does not list, which JSON Schema must be told. */
  private static void close(JsonNode schema) {
    schema.forEach(ManifestsTest::close);
    if (schema.has("properties") && schema.path("type").isTextual()) {
      ((ObjectNode) schema).put("additionalProperties", false);
    }
  }

  static Map<String, String> deploymentOptions() throws IOException {
    return YAML.convertValue(
        yaml("flink/flinkdeployment.yaml").at("/spec/flinkConfiguration"), OPTIONS);
  }

  private static JsonNode yaml(String file) throws IOException {
    return YAML.readTree(Shipped.CHECKOUT.resolve("deploy").resolve(file).toFile());
  }

  private static List<String> matches(String regex, String file) throws IOException {
    return Pattern.compile(regex)
        .matcher(Files.readString(Shipped.CHECKOUT.resolve(file)))
        .results()
        .map(match -> match.group(1))
        .toList();
  }
}
