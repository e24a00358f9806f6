<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lethe-bench</artifactId>
  <description>Lethe beside what a team would otherwise build, in one run.</description>

  <properties>
    <main.class>dev.lethe.bench.Bench</main.class>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-agents</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
