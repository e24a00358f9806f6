<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lethe-agents</artifactId>
  <description>Lethe for agents that are built on LangChain4j.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j</artifactId>
      <version>${langchain4j.version}</version>
    </dependency>
  </dependencies>
</project>
