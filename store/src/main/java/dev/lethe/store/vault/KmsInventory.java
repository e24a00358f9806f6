package dev.lethe.store.vault;

import java.time.Clock;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.AliasListEntry;
import software.amazon.awssdk.services.kms.model.KeyMetadata;
import software.amazon.awssdk.services.kms.model.KeyState;
import software.amazon.awssdk.services.kms.model.KmsException;
import software.amazon.awssdk.services.kms.model.NotFoundException;

/**
 * Finds a deployment's keys among all those of the account and region.
 *
 * <p>A missing alias proves nothing, since deleting one leaves its key alive. So a key belongs to a
 * root if its description says so (set in the same call that makes the key), or an alias does, or
 * it did earlier. Where a key might be a root and cannot be examined, the search fails.
 */
final class KmsInventory {
  private final KmsClient kms;
  private final String prefix;
  private final Clock clock;
  private final Map<String, KmsKey> ours = new ConcurrentHashMap<>();
  private final Set<String> foreign = new HashSet<>();

  KmsInventory(KmsClient kms, String deployment, Clock clock) {
    this.kms = kms;
    this.prefix = "lethe/" + deployment + "/";
    this.clock = clock;
  }

  String description(String root) {
    return prefix + root;
  }

  String alias(String root) {
    return "alias/" + prefix + root;
  }

  /** Returns the root's keys as last seen, without a call. */
  List<KmsKey> known(String root) {
    return ours.values().stream().filter(key -> key.root().equals(root)).toList();
  }

  KmsKey remember(String root, KeyMetadata metadata) {
    KmsKey key = new KmsKey(root, metadata);
    ours.put(key.id(), key);
    return key;
  }

  KmsKey reread(KmsKey key) {
    return remember(key.root(), describe(key.id()));
  }

  /** Asks KMS afresh. Other people's keys cost a call only the first time. */
  synchronized List<KmsKey> search() {
    Map<String, String> rootByKey = new HashMap<>();
    Set<String> aliased = new HashSet<>();
    ours.forEach((id, key) -> rootByKey.put(id, key.root()));
    for (AliasListEntry alias : kms.listAliasesPaginator(request -> request.limit(100)).aliases()) {
      if (alias.targetKeyId() != null) {
        aliased.add(alias.targetKeyId());
        if (alias.aliasName().startsWith(alias(""))) {
          rootByKey.putIfAbsent(
              alias.targetKeyId(), alias.aliasName().substring(alias("").length()));
        }
      }
    }
    Set<String> listed = new HashSet<>();
    kms.listKeysPaginator(request -> request.limit(1000))
        .keys()
        .forEach(key -> listed.add(key.keyId()));

    Set<String> candidates = new HashSet<>(listed);
    foreign.retainAll(listed);
    candidates.removeAll(foreign);
    candidates.addAll(rootByKey.keySet());
    for (String id : candidates) {
      try {
        classify(describe(id), rootByKey.get(id));
      } catch (NotFoundException e) {
        if (listed.contains(id) || mayBeTooNewToFind(id)) {
          throw KmsClients.unavailable("tell yet whether key " + id + " exists", e);
        }
        ours.remove(id);
      } catch (KmsException e) {
        boolean denied = "AccessDeniedException".equals(e.awsErrorDetails().errorCode());
        if (!denied || rootByKey.containsKey(id) || !aliased.contains(id)) {
          throw KmsClients.unavailable("describe key " + id + ", which may be a root", e);
        }
        foreign.add(id);
      }
    }
    return List.copyOf(ours.values());
  }

  private void classify(KeyMetadata metadata, @Nullable String knownRoot) {
    String description = String.valueOf(metadata.description());
    if (description.startsWith(prefix)) {
      remember(description.substring(prefix.length()).split(" ", 2)[0], metadata);
    } else if (knownRoot != null) {
      remember(knownRoot, metadata);
    } else {
      foreign.add(metadata.keyId());
    }
  }

  private boolean mayBeTooNewToFind(String id) {
    KmsKey seen = ours.get(id);
    return seen == null
        || (!seen.is(KeyState.PENDING_DELETION)
            && clock.instant().isBefore(seen.metadata().creationDate().plus(KmsKey.PROPAGATION)));
  }

  private KeyMetadata describe(String id) {
    return kms.describeKey(request -> request.keyId(id)).keyMetadata();
  }
}
