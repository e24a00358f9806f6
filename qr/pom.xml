<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lethe-qr</artifactId>
  <description>ZXing's QR reader and writer, compiled to JavaScript for the web pages.</description>

  <properties>
    <teavm.version>0.16.0</teavm.version>
  </properties>

  <dependencies>
    <dependency>
      <!-- Later versions ask for character sets that TeaVM lacks. -->
      <groupId>com.google.zxing</groupId>
      <artifactId>core</artifactId>
      <version>3.4.1</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.teavm</groupId>
      <artifactId>teavm-classlib</artifactId>
      <version>${teavm.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.teavm</groupId>
        <artifactId>teavm-maven-plugin</artifactId>
        <version>${teavm.version}</version>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <mainClass>dev.lethe.qr.Qr</mainClass>
              <targetDirectory>${project.build.directory}/javascript</targetDirectory>
              <targetFileName>zxing.js</targetFileName>
              <optimizationLevel>ADVANCED</optimizationLevel>
              <minifying>true</minifying>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <!-- TeaVM leaves an empty file when it fails, so only a finished one is copied into place. -->
        <artifactId>maven-resources-plugin</artifactId>
        <executions>
          <execution>
            <phase>compile</phase>
            <goals>
              <goal>copy-resources</goal>
            </goals>
            <configuration>
              <outputDirectory>${project.build.outputDirectory}/dev/lethe/console/web</outputDirectory>
              <resources>
                <resource>
                  <directory>${project.build.directory}/javascript</directory>
                </resource>
              </resources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
