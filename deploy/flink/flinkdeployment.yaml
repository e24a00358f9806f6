# Lethe for the Flink Kubernetes operator. docs/deploy.md says what to create first.
# Replace every value that has "example" or 111122223333 in it.
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata:
  name: lethe
  namespace: lethe
spec:
  image: registry.example.com/lethe:0.1.0
  flinkVersion: v2_3
  serviceAccount: flink
  flinkConfiguration:
    lethe.controller: Example Ltd
    lethe.kafka.bootstrap.servers: kafka.example.com:9093
    lethe.kafka.security.protocol: SASL_SSL
    lethe.kafka.sasl.mechanism: SCRAM-SHA-512
    lethe.kafka.sasl.jaas.config-file: /etc/lethe/kafka-jaas
    lethe.kafka.ssl.truststore.type: PEM
    lethe.kafka.ssl.truststore.location: /etc/lethe/kafka-ca.pem
    lethe.database.url: jdbc:postgresql://cockroach.example.com:26257/lethe
    lethe.database.user: lethe_flink
    lethe.database.password-file: /etc/lethe/database-password
    lethe.database.properties.sslmode: verify-full
    lethe.database.properties.sslrootcert: /etc/lethe/database-ca.pem
    lethe.log.origin: example.com/lethe

    # The output "options" of deploy/aws.
    lethe.aws.destroyer-role: arn:aws:iam::111122223333:role/lethe-destroyer
    lethe.aws.lock-retention: 2555 d
    lethe.aws.region: eu-west-1
    lethe.aws.signer-role: arn:aws:iam::111122223333:role/lethe-signer
    lethe.keyring.export-location: s3://example-lethe/keyring
    lethe.log.location: s3://example-lethe/log
    lethe.log.signing-keys: kms:alias/lethe-signing
    lethe.vault.kms.deployment: lethe
    lethe.vault.type: kms
    execution.checkpointing.dir: s3://example-lethe-flink/checkpoints
    execution.checkpointing.savepoint-dir: s3://example-lethe-flink/savepoints
    high-availability.storageDir: s3://example-lethe-flink/ha

    high-availability.type: kubernetes
    # Also the commit interval. Each checkpoint writes to S3 and to the Kubernetes API.
    execution.checkpointing.interval: 1 s
    taskmanager.numberOfTaskSlots: "2"

    # Opened records travel between TaskManagers in clear, unless this is on.
    security.ssl.internal.enabled: "true"
    security.ssl.rest.enabled: "true"
    security.ssl.protocol: TLSv1.3
    security.ssl.algorithms: TLS_AES_128_GCM_SHA256,TLS_AES_256_GCM_SHA384
    security.ssl.keystore: /etc/tls/keystore.jks
    security.ssl.truststore: /etc/tls/truststore.jks
    # The format demands a password, and Flink takes none from a file. The Secret guards the key.
    security.ssl.keystore-password: changeit
    security.ssl.key-password: changeit
    security.ssl.truststore-password: changeit
    # TaskManagers know each other by their shared certificate. The Netty in Flink 2.3.0 would also
    # look for each pod's name in it, and fail every exchange between two of them.
    env.java.opts.taskmanager: -Dorg.apache.flink.shaded.netty4.io.netty.handler.ssl.defaultEndpointVerificationAlgorithm=NONE
    web.submit.enable: "false"
    web.cancel.enable: "false"

    metrics.reporter.prometheus.factory.class: org.apache.flink.metrics.prometheus.PrometheusReporterFactory
    metrics.reporter.prometheus.port: "9249"
  podTemplate:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9249"
    spec:
      securityContext:
        runAsNonRoot: true
        runAsUser: 9999
        runAsGroup: 9999
        fsGroup: 9999
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: flink-main-container
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          ports:
            - name: metrics
              containerPort: 9249
          volumeMounts:
            - name: secrets
              mountPath: /etc/lethe
              readOnly: true
            - name: tls
              mountPath: /etc/tls
              readOnly: true
      volumes:
        - name: secrets
          secret:
            secretName: lethe
        - name: tls
          secret:
            secretName: lethe-tls
  jobManager:
    replicas: 2
    resource:
      cpu: 1
      memory: 2048m
  taskManager:
    resource:
      cpu: 2
      memory: 6144m
  job:
    jarURI: local:///opt/flink/usrlib/lethe.jar
    parallelism: 4
    upgradeMode: savepoint
