<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lethe-client</artifactId>
  <description>What upstream programs link to send sealed commands.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jdk8</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.datatype</groupId>
      <artifactId>jackson-datatype-jsr310</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-embedded</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
