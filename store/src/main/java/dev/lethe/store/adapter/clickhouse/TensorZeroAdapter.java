package dev.lethe.store.adapter.clickhouse;

import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.AdapterType;
import dev.lethe.store.adapter.Chunks;
import dev.lethe.store.adapter.Counts;
import dev.lethe.store.adapter.Settings;
import dev.lethe.store.adapter.Target;
import dev.lethe.store.adapter.Uuids;
import dev.lethe.store.adapter.clickhouse.TagIndex.Source;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Deletes a person's inferences and feedback, and every copy that TensorZero makes of them.
 *
 * <p>ClickHouse has no transactions and its views pass on no deletion. So the tables are emptied
 * one by one, each before those that lead to it, and whatever a crash leaves is found again.
 */
public final class TensorZeroAdapter implements Adapter {
  /** The type {@code tensorzero}. */
  public static final class Type implements AdapterType {
    @Override
    public String name() {
      return "tensorzero";
    }

    @Override
    public Adapter open(Settings settings) {
      return new TensorZeroAdapter(settings);
    }
  }

  private record Link(String table, String column) {
    Rows to(Set<UUID> ids) {
      return Rows.by(table, column, ids);
    }
  }

  private static final Pattern TAG = Pattern.compile("[\\w:./-]+");

  /** Each of these has an {@code id}, and names the inference or episode that it is about. */
  private static final List<Link> FEEDBACK =
      List.of(
          new Link("BooleanMetricFeedback", "target_id"),
          new Link("BooleanMetricFeedbackByTargetId", "target_id"),
          new Link("CommentFeedback", "target_id"),
          new Link("CommentFeedbackByTargetId", "target_id"),
          new Link("DemonstrationFeedback", "inference_id"),
          new Link("DemonstrationFeedbackByInferenceId", "inference_id"),
          new Link("FloatMetricFeedback", "target_id"),
          new Link("FloatMetricFeedbackByTargetId", "target_id"));

  /** In the order of deletion. */
  private static final List<Link> INFERENCES =
      List.of(
          new Link("ModelInference", "inference_id"),
          new Link("BatchModelInference", "inference_id"),
          new Link("ChatInference", "id"),
          new Link("JsonInference", "id"),
          new Link("InferenceTag", "inference_id"),
          new Link("TagInference", "inference_id"));

  // Tables that not every version of TensorZero has.
  private static final List<Link> FEEDBACK_COPIES =
      List.of(
          new Link("BooleanMetricFeedbackByVariant", "id_uint"),
          new Link("FloatMetricFeedbackByVariant", "id_uint"),
          new Link("StaticEvaluationHumanFeedback", "feedback_id"));
  private static final List<Link> INFERENCE_COPIES =
      List.of(new Link("InferenceById", "id_uint"), new Link("InferenceByEpisodeId", "id_uint"));

  private static final List<String> DATAPOINTS =
      List.of("ChatInferenceDatapoint", "JsonInferenceDatapoint");
  private static final String CACHE = "ModelInferenceCache";

  /** One statement's worth of a table's rows. */
  private record Step(String table, String condition) {}

  private final ClickHouse server;
  private final String subjectTag;
  private final Optional<String> tenantTag;
  private final TagIndex inferenceTags;
  private final TagIndex feedbackTags;

  private TensorZeroAdapter(Settings settings) {
    server = new ClickHouse(settings);
    subjectTag = settings.required("subject-tag", TAG);
    tenantTag = settings.optional("tenant-tag", TAG);
    inferenceTags =
        new TagIndex(
            server,
            List.of(
                Source.listedIn("TagInference", "inference_id"),
                // A batch's inferences reach no other table until the provider has answered.
                Source.mapIn("BatchModelInference", "inference_id")));
    feedbackTags = new TagIndex(server, List.of(Source.listedIn("FeedbackTag", "feedback_id")));
  }

  @Override
  public Counts preview(Target target) {
    return plan(target).stream().map(this::count).reduce(Counts.NONE, Counts::plus);
  }

  @Override
  public Counts erase(Target target) {
    Counts erased = Counts.NONE;
    for (Step step : plan(target)) {
      // A call that ran out of time has left its deletion running. A second would only queue.
      server.awaitMutations(step.table());
      Counts found = count(step);
      if (found.total() > 0) {
        server.delete(step.table(), step.condition());
        server.awaitMutations(step.table());
        if (count(step).total() > 0) {
          throw new AdapterException("table " + step.table() + ": rows outlasted their deletion");
        }
      }
      erased = erased.plus(found);
    }
    return erased;
  }

  @Override
  public void health() {
    Stream.of(
            Stream.concat(FEEDBACK.stream(), INFERENCES.stream()).map(Link::table),
            DATAPOINTS.stream(),
            Stream.of(CACHE, "FeedbackTag"))
        .flatMap(tables -> tables)
        .forEach(table -> server.rows(table, "SELECT 1 FROM " + table + " LIMIT 0"));
  }

  @Override
  public boolean separatesTenants() {
    return tenantTag.isPresent();
  }

  /** Returns the person's rows, in the order in which they can go. */
  private List<Step> plan(Target target) {
    health();
    Set<UUID> inferences = inferences(target);
    Set<UUID> tagged = tagged(feedbackTags, target);
    Set<UUID> attached = feedbackOn(inferences);
    attached.removeAll(tagged);
    Set<UUID> feedback = new HashSet<>(attached);
    feedback.addAll(tagged);

    List<Step> steps = new ArrayList<>();
    Consumer<Rows> add =
        rows -> rows.conditions().forEach(where -> steps.add(new Step(rows.table(), where)));
    // Tags are found by their feedback, unless the feedback was found by them.
    add.accept(Rows.by("FeedbackTag", "feedback_id", attached));
    present(FEEDBACK_COPIES).forEach(link -> add.accept(link.to(feedback)));
    FEEDBACK.forEach(link -> add.accept(Rows.by(link.table(), "id", feedback)));
    add.accept(Rows.by("FeedbackTag", "feedback_id", tagged));
    steps.addAll(cached(inferences));
    DATAPOINTS.forEach(table -> add.accept(datapoints(table, inferences, target)));
    present(INFERENCE_COPIES).forEach(link -> add.accept(link.to(inferences)));
    INFERENCES.forEach(link -> add.accept(link.to(inferences)));
    return steps;
  }

  private Set<UUID> inferences(Target target) {
    Set<UUID> recorded =
        target.records().stream()
            .flatMap(id -> Uuids.parse(id).stream())
            .collect(Collectors.toSet());
    Set<UUID> found = inferenceTags.find(subjectTag, target);
    // A recorded id that is no inference's might be that of somebody's episode.
    INFERENCES.forEach(link -> found.addAll(uuids(link.column(), link.to(recorded))));
    return inTenant(inferenceTags, found, target);
  }

  private Set<UUID> feedbackOn(Set<UUID> inferences) {
    Set<UUID> targets = new HashSet<>(inferences);
    INFERENCES.stream()
        .filter(link -> !Set.of("ModelInference", "InferenceTag").contains(link.table()))
        .forEach(link -> targets.addAll(uuids("episode_id", link.to(inferences))));
    Set<UUID> found = new HashSet<>();
    FEEDBACK.forEach(link -> found.addAll(uuids("id", link.to(targets))));
    return found;
  }

  private Rows datapoints(String table, Set<UUID> inferences, Target target) {
    TagIndex tags = new TagIndex(server, List.of(Source.mapIn(table, "id")));
    Set<UUID> found = new HashSet<>(tagged(tags, target));
    // Early versions gave a datapoint its inference's id.
    String copied = "id IN (%1$s) OR assumeNotNull(source_inference_id) IN (%1$s)";
    found.addAll(uuids("id", new Rows(table, copied, inferences)));
    return Rows.by(table, "id", found);
  }

  /** The cache names no inference, but holds the same request as it sent to the model. */
  private List<Step> cached(Set<UUID> inferences) {
    String sameRequest =
        """
        raw_request != '' AND raw_request IN
          (SELECT raw_request FROM ModelInference WHERE inference_id IN (%1$s))""";
    Set<String> keys = new HashSet<>();
    values("short_cache_key", new Rows(CACHE, sameRequest, inferences))
        .forEach(key -> keys.add(Long.toUnsignedString(Long.parseUnsignedLong(key))));
    return Chunks.of(keys).stream()
        .map(chunk -> new Step(CACHE, "short_cache_key IN (" + String.join(",", chunk) + ")"))
        .toList();
  }

  private Set<UUID> tagged(TagIndex tags, Target target) {
    return inTenant(tags, tags.find(subjectTag, target), target);
  }

  private Set<UUID> inTenant(TagIndex tags, Set<UUID> owners, Target target) {
    return tenantTag.map(key -> tags.inTenant(owners, key, target)).orElse(owners);
  }

  private Stream<Link> present(List<Link> links) {
    return links.stream().filter(link -> server.exists(link.table()));
  }

  private List<UUID> uuids(String column, Rows rows) {
    return values(column, rows).map(UUID::fromString).toList();
  }

  private Stream<String> values(String column, Rows rows) {
    String select = "SELECT DISTINCT " + column + " FROM " + rows.table() + " WHERE ";
    return rows.conditions().stream()
        .flatMap(condition -> server.rows(rows.table(), select + condition).stream())
        .map(row -> row.get(0));
  }

  private Counts count(Step step) {
    return Counts.of(step.table(), server.count(step.table(), step.condition()));
  }
}
