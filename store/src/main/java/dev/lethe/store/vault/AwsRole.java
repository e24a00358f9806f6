package dev.lethe.store.vault;

import dev.lethe.core.LetheException;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * An IAM role that is assumed for one kind of call, with the SDK's usual credentials.
 *
 * @param stsEndpoint null for the region's own
 */
public record AwsRole(String arn, @Nullable URI stsEndpoint) {
  public AwsRole {
    if (!arn.matches("arn:[a-z-]+:iam::\\d{12}:role/.+")) {
      throw new LetheException(
          arn + " is not a role's ARN, such as arn:aws:iam::111122223333:role/name");
    }
  }
}
