# After `mvn package`, from the repository's root:
#   docker build -f deploy/flink/Dockerfile -t lethe .                        Flink with the job
#   docker build -f deploy/flink/Dockerfile -t lethe-cli --target cli .       the lethe command

FROM eclipse-temurin:17-jre AS cli
RUN --mount=source=cli/target,target=/build \
    mkdir /opt/lethe && tar -xzf /build/lethe-*.tar.gz -C /opt/lethe --strip-components=1 && \
    install -d -o 9999 -g 9999 /lethe
# The same user as in Flink's image, so that both can read a shared vault folder.
USER 9999:9999
WORKDIR /lethe
ENTRYPOINT ["/opt/lethe/bin/lethe"]

FROM flink:2.3.0-java17 AS job
RUN mkdir /opt/flink/plugins/s3 && cp /opt/flink/opt/flink-s3-fs-presto-*.jar /opt/flink/plugins/s3/
COPY jobs/target/lethe-jobs-*-flink.jar /opt/flink/usrlib/lethe.jar
