# Probes on a GPU. Merge these into Flink's config.yaml, or a FlinkDeployment's flinkConfiguration.
# The job also needs the inference jar with the CUDA build; see docs/probes.md.
# None of this has run on a GPU.

# The inversion gets the slot sharing group "probes": one core, 512 MB of heap and one "gpu".
lethe.probe.gpu: "true"

# On a standalone cluster, the rest belongs only on the TaskManager that has the GPU.
# Flink counts the resource, and PyTorch finds the device itself, so no driver plugin is needed.
external-resources: gpu
external-resource.gpu.amount: "1"
external-resource.gpu.kubernetes.config-key: nvidia.com/gpu

# Tensors are made from direct buffers, and PyTorch's own memory is outside the JVM's limits.
taskmanager.memory.task.off-heap.size: 1g
taskmanager.memory.jvm-overhead.min: 2g
taskmanager.memory.jvm-overhead.max: 2g
