package dev.lethe.store.adapter;

import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Subject;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One person, as an adapter looks for them.
 *
 * @param tenant empty when there is none; made canonical
 * @param ids the subject's and their aliases'; made canonical
 * @param records the store's own ids of records that lineage names, compared exactly
 */
public record Target(String tenant, Set<String> ids, Set<String> records) {
  public Target {
    tenant = Subject.canonicalTenant(tenant);
    ids = ids.stream().map(id -> Subject.of(id).id()).collect(Collectors.toUnmodifiableSet());
    records = Set.copyOf(records);
  }

  public static Target of(Subject subject) {
    return new Target(subject.tenant(), Set.of(subject.id()), Set.of());
  }

  /** Says whether a stored value is one of the ids, in any spelling that {@link Subject} allows. */
  public boolean hasId(@Nullable String stored) {
    try {
      return stored != null && ids.contains(Subject.of(stored).id());
    } catch (Rejection nobodysId) {
      return false;
    }
  }

  /** Says whether a stored value is the tenant. Null and blank stand for none. */
  public boolean hasTenant(@Nullable String stored) {
    try {
      return tenant.equals(Subject.canonicalTenant(stored));
    } catch (Rejection nobodysTenant) {
      return false;
    }
  }

  @Override
  public String toString() {
    return "Target";
  }
}
