package dev.lethe.chaos.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.lethe.core.crypto.Secret;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Backends;
import dev.lethe.store.vault.FakeKms;
import dev.lethe.store.vault.Vault;
import java.io.File;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kms.KmsClient;

/** The policies in deploy/aws allow the calls that the code makes, and no others. */
class IamPoliciesTest {
  private static final Pattern CLIENT =
      Pattern.compile("software\\.amazon\\.awssdk\\.services\\.(\\w+)\\.\\w+Client");

  /** The calls that need anything but the one action of their own name. */
  private static final Map<String, String> NEEDS =
      Map.of(
          "kms:CreateKey", "kms:CreateKey kms:TagResource",
          "s3:PutObject", "s3:PutObject s3:PutObjectRetention",
          // Without ListBucket, a missing object is reported as a denial.
          "s3:GetObject", "s3:GetObject s3:GetObjectVersion s3:ListBucket",
          "s3:ListObjectVersions", "s3:ListBucketVersions",
          "s3:GetObjectLockConfiguration", "s3:GetBucketObjectLockConfiguration");

  @Test
  void thePolicies_allowExactlyTheCallsInTheCode() throws IOException {
    ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
    Set<String> needed = new TreeSet<>(Set.of("sts:AssumeRole"));
    new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .withImportOption(location -> !location.contains("-tests.jar"))
            .importPackages("dev.lethe.store")
            .stream()
            .flatMap(type -> type.getMethodCallsFromSelf().stream())
            .filter(call -> !Set.of("builder", "close").contains(call.getName()))
            .forEach(
                call -> {
                  Matcher client = CLIENT.matcher(call.getTargetOwner().getName());
                  if (client.matches()) {
                    String name = call.getName().replace("Paginator", "");
                    needs(
                            client.group(1)
                                + ":"
                                + Character.toUpperCase(name.charAt(0))
                                + name.substring(1))
                        .forEach(needed::add);
                  }
                });

    assertThat(allowed("read", "job", "destroyer", "signer")).isEqualTo(needed);
  }

  @Test
  void eachCallOfKms_isMadeAsTheRoleThatIsAllowedIt() throws IOException {
    try (FakeKms kms = new FakeKms();
        KmsClient admin = kms.client();
        Secret secret = Secret.generate()) {
      String key =
          admin
              .createKey(r -> r.keySpec("ECC_NIST_EDWARDS25519").keyUsage("SIGN_VERIFY"))
              .keyMetadata()
              .keyId();
      Map<String, String> options = new HashMap<>(ManifestsTest.deploymentOptions());
      options.put("lethe.aws.region", FakeKms.REGION);
      options.put("lethe.aws.kms-endpoint", kms.endpoint().toString());
      options.put("lethe.aws.sts-endpoint", kms.endpoint().toString());
      options.put("lethe.log.signing-keys", "kms:" + key);
      options.put("lethe.vault.kms.import-material", "true");
      Backends backends = new ConfiguredBackends(options);

      try (Vault vault = backends.vault()) {
        vault.create(Vault.PEPPER);
        vault.create("root");
        vault.unwrap("root", vault.wrap("root", secret)).close();
        vault.destroy("root");
      }
      backends.signers().get(0).sign(new byte[1]);

      assertThat(kmsActions(kms, "lethe-destroyer")).isEqualTo(allowed("destroyer"));
      assertThat(kmsActions(kms, "lethe-signer")).isEqualTo(allowed("signer"));
      assertThat(allowed("read", "job"))
          .filteredOn(action -> action.startsWith("kms:"))
          .containsExactlyInAnyOrderElementsOf(kmsActions(kms, System.getenv("AWS_ACCESS_KEY_ID")));
    }
  }

  private static Set<String> kmsActions(FakeKms kms, String caller) {
    return kms.calledBy(caller).stream()
        .flatMap(call -> needs("kms:" + call))
        .collect(Collectors.toSet());
  }

  private static Stream<String> needs(String call) {
    return Stream.of(NEEDS.getOrDefault(call, call).split(" ", -1));
  }

  private static Set<String> allowed(String... policies) throws IOException {
    Set<String> actions = new TreeSet<>();
    for (String policy : policies) {
      File file = Shipped.CHECKOUT.resolve("deploy/aws/policies/" + policy + ".json").toFile();
      for (JsonNode statement : new ObjectMapper().readTree(file).path("Statement")) {
        if (statement.path("Effect").asText().equals("Allow")) {
          statement.path("Action").forEach(action -> actions.add(action.asText()));
        }
      }
    }
    return actions;
  }
}
