<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lethe-console</artifactId>
  <description>The HTTP API, search, the MCP server and the web pages.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-store</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-qr</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-gpu-inference</artifactId>
    </dependency>
    <dependency>
      <groupId>io.javalin</groupId>
      <artifactId>javalin</artifactId>
      <version>7.3.0</version>
    </dependency>
    <dependency>
      <groupId>org.eclipse.jetty</groupId>
      <artifactId>jetty-proxy</artifactId>
      <!-- That of the Jetty which Javalin brings. -->
      <version>12.1.15</version>
    </dependency>
    <dependency>
      <groupId>org.ahocorasick</groupId>
      <artifactId>ahocorasick</artifactId>
      <version>0.6.3</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-text</artifactId>
      <!-- That which Flink brings. -->
      <version>1.10.0</version>
    </dependency>
    <dependency>
      <groupId>org.apache.commons</groupId>
      <artifactId>commons-lang3</artifactId>
      <!-- Or commons-text would bring one that is too old for commons-compress. -->
      <version>3.14.0</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.modelcontextprotocol.sdk</groupId>
      <artifactId>mcp-json-jackson2</artifactId>
      <version>2.2.0</version>
    </dependency>
    <dependency>
      <groupId>com.github.ben-manes.caffeine</groupId>
      <artifactId>caffeine</artifactId>
      <version>3.2.0</version>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <!-- Flink serves its own UI from web/ on the class path, so the pages cannot lie there. -->
      <resource>
        <directory>src/main/resources</directory>
        <targetPath>dev/lethe/console</targetPath>
      </resource>
    </resources>
  </build>
</project>
