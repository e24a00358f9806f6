# Lethe on one machine: three CockroachDB nodes, Kafka, SeaweedFS for Object Lock, and Flink.
# For trying it out. Nothing here has TLS or a real password, and ports open on loopback only.
#
#   mvn package -DskipTests
#   docker compose -f deploy/flink/compose.yaml up --build --detach
#   docker compose -f deploy/flink/compose.yaml run --rm -T lethe run - --config /etc/lethe.yaml < commands.jsonl
name: lethe

# Flink's configuration and the lethe command's. Flink's image drops the spaces in a value.
x-options: &options |
  lethe.controller: example.com
  lethe.kafka.bootstrap.servers: kafka:9092
  lethe.input.key-grace: 5s
  lethe.database.url: jdbc:postgresql://cockroach-1:26257,cockroach-2:26257,cockroach-3:26257/lethe
  lethe.database.user: root
  lethe.database.properties.sslmode: disable
  lethe.database.properties.loadBalanceHosts: true
  lethe.log.origin: example.com/lethe
  lethe.log.location: s3://lethe/log
  lethe.log.signing-keys: /lethe/log.signing
  lethe.keyring.export-location: s3://lethe/keyring
  lethe.keyring.rotation-interval: 1min
  lethe.vault.type: folder
  lethe.vault.folder: /lethe/vault
  lethe.aws.s3-endpoint: http://bucket:8333
  lethe.aws.lock-retention: 1d
  jobmanager.rpc.address: jobmanager
  taskmanager.numberOfTaskSlots: 2
  parallelism.default: 2
  execution.checkpointing.dir: file:///lethe/checkpoints
  execution.checkpointing.savepoint-dir: file:///lethe/savepoints
  metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory

x-aws: &aws
  AWS_ACCESS_KEY_ID: local
  AWS_SECRET_ACCESS_KEY: local
  AWS_REGION: us-east-1
  AWS_EC2_METADATA_DISABLED: "true"

x-cockroach: &cockroach
  image: cockroachdb/cockroach:latest-v26.2
  command: start --insecure --join=cockroach-1,cockroach-2,cockroach-3
  environment:
    COCKROACH_SKIP_ENABLING_DIAGNOSTIC_REPORTING: "true"

x-cli: &cli
  build:
    context: ../..
    dockerfile: deploy/flink/Dockerfile
    target: cli
  environment: *aws
  configs:
    - source: lethe
      target: /etc/lethe.yaml
  volumes: [lethe:/lethe]

x-flink: &flink
  build:
    context: ../..
    dockerfile: deploy/flink/Dockerfile
  environment:
    <<: *aws
    FLINK_PROPERTIES: *options
  volumes: [lethe:/lethe]
  depends_on:
    setup:
      condition: service_completed_successfully

services:
  cockroach-1:
    <<: *cockroach
    hostname: cockroach-1
    volumes: [cockroach-1:/cockroach/cockroach-data]
    ports: ["127.0.0.1:8080:8080"]
  cockroach-2:
    <<: *cockroach
    hostname: cockroach-2
    volumes: [cockroach-2:/cockroach/cockroach-data]
  cockroach-3:
    <<: *cockroach
    hostname: cockroach-3
    volumes: [cockroach-3:/cockroach/cockroach-data]
  database:
    <<: *cockroach
    entrypoint: [/bin/sh, -c]
    # On a later start init fails, since it has been done. The statement decides.
    command:
      - cockroach init --insecure --host=cockroach-1;
        cockroach sql --insecure --host=cockroach-1 -e 'CREATE DATABASE IF NOT EXISTS lethe'
    restart: on-failure:10
    depends_on: [cockroach-1, cockroach-2, cockroach-3]

  kafka:
    image: apache/kafka:4.2.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:9092,OUTSIDE://:9094,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,OUTSIDE://127.0.0.1:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes: [kafka:/var/lib/kafka/data]
    ports: ["127.0.0.1:9094:9094"]
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9092 --list
      interval: 10s
      retries: 12

  bucket:
    image: chrislusf/seaweedfs:4.18
    command: server -dir=/data -s3 -master.telemetry=false -master.volumeSizeLimitMB=256 -volume.max=100
    environment: *aws
    volumes: [bucket:/data]
  lock:
    image: amazon/aws-cli:2.31.0
    entrypoint: [/bin/sh, -c]
    command:
      - aws s3api get-object-lock-configuration --bucket lethe ||
        aws s3api create-bucket --bucket lethe --object-lock-enabled-for-bucket
    environment:
      <<: *aws
      AWS_ENDPOINT_URL: http://bucket:8333
    restart: on-failure:10
    depends_on: [bucket]

  setup:
    <<: *cli
    entrypoint: [/bin/sh, -ec]
    command:
      - |
        [ -e log.signing ] ||
          /opt/lethe/bin/lethe keygen --name example.com/lethe --out log.signing > log.vkey
        /opt/lethe/bin/lethe migrate --config /etc/lethe.yaml
    depends_on:
      database:
        condition: service_completed_successfully
      lock:
        condition: service_completed_successfully
      kafka:
        condition: service_healthy
  jobmanager:
    <<: *flink
    command: standalone-job --job-classname dev.lethe.jobs.LetheJob
    ports: ["127.0.0.1:8081:8081"]
  taskmanager:
    <<: *flink
    command: taskmanager
  lethe:
    <<: *cli
    profiles: [cli]

configs:
  lethe:
    content: *options

volumes:
  cockroach-1:
  cockroach-2:
  cockroach-3:
  kafka:
  bucket:
  lethe:
