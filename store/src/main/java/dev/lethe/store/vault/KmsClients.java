package dev.lethe.store.vault;

import java.net.URI;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.client.builder.AwsSyncClientBuilder;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.KmsClientBuilder;
import software.amazon.awssdk.services.sts.StsClient;
import software.amazon.awssdk.services.sts.auth.StsAssumeRoleCredentialsProvider;

/** Connects to KMS with the SDK's usual credentials and retries, and a bound on every call. */
final class KmsClients {
  private static final Duration CALL_LIMIT = Duration.ofSeconds(30);
  private static final Duration ATTEMPT_LIMIT = Duration.ofSeconds(10);

  private KmsClients() {}

  static KmsClient connect(
      @Nullable String region, @Nullable URI endpoint, @Nullable AwsRole role) {
    return connect(region, endpoint, role, new LongAdder());
  }

  /**
   * Counts every request sent, retries included, in {@code requests}.
   *
   * @param role assumed at the first request, so a process that makes none needs no right to it
   */
  static KmsClient connect(
      @Nullable String region, @Nullable URI endpoint, @Nullable AwsRole role, LongAdder requests) {
    ExecutionInterceptor counter =
        new ExecutionInterceptor() {
          @Override
          public void beforeTransmission(
              Context.BeforeTransmission context, ExecutionAttributes attributes) {
            requests.increment();
          }
        };
    KmsClientBuilder builder =
        KmsClient.builder()
            .overrideConfiguration(
                config -> config.apiCallTimeout(CALL_LIMIT).addExecutionInterceptor(counter));
    if (role != null) {
      builder.credentialsProvider(
          StsAssumeRoleCredentialsProvider.builder()
              .stsClient(build(StsClient.builder(), region, role.stsEndpoint()))
              .refreshRequest(request -> request.roleArn(role.arn()).roleSessionName("lethe"))
              .build());
    }
    return build(builder, region, endpoint);
  }

  private static <B extends AwsClientBuilder<B, C> & AwsSyncClientBuilder<B, C>, C> C build(
      B builder, @Nullable String region, @Nullable URI endpoint) {
    builder.httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(ATTEMPT_LIMIT));
    if (region != null) {
      builder.region(Region.of(region));
    }
    if (endpoint != null) {
      builder.endpointOverride(endpoint);
    }
    return orUnavailable("connect", builder::build);
  }

  /** Runs KMS calls, and reports any failure that they leave unexplained as an outage. */
  static <T> T orUnavailable(String action, Supplier<T> calls) {
    try {
      return calls.get();
    } catch (SdkException e) {
      throw unavailable(action, e);
    }
  }

  static VaultUnavailableException unavailable(String action, SdkException cause) {
    return new VaultUnavailableException(
        "AWS KMS: cannot " + action + ": " + cause.getMessage(), cause);
  }
}
