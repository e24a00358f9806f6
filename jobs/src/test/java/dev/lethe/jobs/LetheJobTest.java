package dev.lethe.jobs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.jobgraph.tasks.CheckpointCoordinatorConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.junit.jupiter.api.Test;

class LetheJobTest {
  private static StreamGraph build(Map<String, String> flink) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(Configuration.fromMap(flink));
    LetheJob.build(env, new ConfiguredBackends(ConfiguredBackendsTest.LEAST));
    return env.getStreamGraph();
  }

  @Test
  void uidsAndMaxParallelism_areThoseThatSavepointsKnow() {
    StreamGraph graph = build(Map.of("pipeline.max-parallelism", "8"));

    assertThat(graph.getStreamNodes())
        .extracting(StreamNode::getTransformationUID)
        .containsExactlyInAnyOrder(
            "lethe-input",
            "lethe-decode",
            "lethe-subject",
            "lethe-writer",
            "lethe-committer",
            "lethe-merkle",
            "lethe-anchor",
            "lethe-results",
            "lethe-finaliser",
            "lethe-sweeper",
            "lethe-monitor",
            "lethe-probes",
            "lethe-inversion",
            "lethe-findings");
    assertThat(graph.getStreamNodes())
        .filteredOn(node -> node.getTransformationUID().equals("lethe-subject"))
        .extracting(StreamNode::getMaxParallelism)
        .containsExactly(360);
  }

  @Test
  void settingsThatBreakThePromises_areOverriddenAndOthersKept() {
    StreamGraph graph =
        build(
            Map.of(
                "execution.checkpointing.unaligned.enabled", "true",
                "execution.checkpointing.unaligned.forced", "true",
                "execution.checkpointing.mode", "AT_LEAST_ONCE",
                "execution.checkpointing.interval", "7 s",
                "execution.runtime-mode", "AUTOMATIC",
                "pipeline.generic-types", "true"));
    JobGraph job = graph.getJobGraph();
    CheckpointCoordinatorConfiguration checkpoints =
        job.getCheckpointingSettings().getCheckpointCoordinatorConfiguration();

    assertThat(checkpoints.isUnalignedCheckpointsEnabled()).isFalse();
    assertThat(checkpoints.isExactlyOnce()).isTrue();
    assertThat(checkpoints.getCheckpointInterval()).isEqualTo(7000);
    assertThat(job.getJobType()).isEqualTo(JobType.STREAMING);
    assertThat(graph.getExecutionConfig().getSerializerConfig().hasGenericTypesDisabled()).isTrue();
  }

  @Test
  void aGpu_isAskedForOnlyInTheSlotOfTheInversion() {
    Map<String, String> options = new HashMap<>(ConfiguredBackendsTest.LEAST);
    options.putAll(Map.of("lethe.probe.gpu", "true", "lethe.probe.sample-rate", "0.5"));
    StreamExecutionEnvironment env = new StreamExecutionEnvironment();
    LetheJob.build(env, new ConfiguredBackends(options));
    StreamGraph graph = env.getStreamGraph();

    assertThat(graph.getStreamNodes())
        .filteredOn(node -> node.getSlotSharingGroup().equals("probes"))
        .extracting(StreamNode::getTransformationUID)
        .containsExactlyInAnyOrder("lethe-inversion", "lethe-findings");
    assertThat(graph.getSlotSharingGroupResource("probes").orElseThrow().getExtendedResources())
        .containsOnlyKeys("gpu");
  }

  @Test
  void batchMode_isRefused() {
    assertThatThrownBy(() -> build(Map.of("execution.runtime-mode", "BATCH")))
        .hasMessageContainingAll("batch mode", "execution.runtime-mode");
  }
}
