<?xml version="1.0" encoding="UTF-8"?>
<!-- Fetches a Neo4j server for the tests. It is under the GPL, so no module depends on it. -->
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <groupId>dev.lethe</groupId>
  <artifactId>neo4j-for-tests</artifactId>
  <version>0</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>org.neo4j</groupId>
      <artifactId>neo4j</artifactId>
      <version>5.26.30</version>
    </dependency>
  </dependencies>
</project>
