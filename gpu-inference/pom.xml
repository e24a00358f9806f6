<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lethe-gpu-inference</artifactId>
  <description>Embedding and inversion on DJL's PyTorch engine.</description>

  <properties>
    <djl.version>0.36.0</djl.version>
    <pytorch.version>2.7.1</pytorch.version>
    <!-- cu128 selects the CUDA build. -->
    <pytorch.flavor>cpu</pytorch.flavor>
    <pytorch.platform>linux-x86_64</pytorch.platform>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-core</artifactId>
    </dependency>
    <dependency>
      <groupId>ai.djl.pytorch</groupId>
      <artifactId>pytorch-engine</artifactId>
      <version>${djl.version}</version>
    </dependency>
    <dependency>
      <groupId>ai.djl.huggingface</groupId>
      <artifactId>tokenizers</artifactId>
      <version>${djl.version}</version>
    </dependency>
    <dependency>
      <groupId>ai.djl.pytorch</groupId>
      <artifactId>pytorch-jni</artifactId>
      <version>${pytorch.version}-${djl.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>ai.djl.pytorch</groupId>
      <artifactId>pytorch-native-${pytorch.flavor}</artifactId>
      <version>${pytorch.version}</version>
      <classifier>${pytorch.platform}</classifier>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Maven resolves other modules' test dependencies even when it skips their tests. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- target/lethe-gpu-inference-VERSION-flink.jar, which goes beside the job's jar. -->
      <id>inference-jar</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-shade-plugin</artifactId>
            <version>3.6.0</version>
            <executions>
              <execution>
                <goals>
                  <goal>shade</goal>
                </goals>
                <configuration>
                  <shadedArtifactAttached>true</shadedArtifactAttached>
                  <shadedClassifierName>flink</shadedClassifierName>
                  <createDependencyReducedPom>false</createDependencyReducedPom>
                  <artifactSet>
                    <excludes>
                      <!-- The job's jar and the cluster have these. -->
                      <exclude>dev.lethe:lethe-core</exclude>
                      <exclude>com.fasterxml.jackson.*:*</exclude>
                      <exclude>org.bouncycastle:*</exclude>
                      <exclude>org.slf4j:*</exclude>
                    </excludes>
                  </artifactSet>
                  <transformers>
                    <transformer implementation="org.apache.maven.plugins.shade.resource.ServicesResourceTransformer"/>
                  </transformers>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>linux-arm64</id>
      <activation>
        <os>
          <name>Linux</name>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <pytorch.platform>linux-aarch64</pytorch.platform>
      </properties>
    </profile>
    <profile>
      <id>macos-arm64</id>
      <activation>
        <os>
          <family>mac</family>
          <arch>aarch64</arch>
        </os>
      </activation>
      <properties>
        <pytorch.platform>osx-aarch64</pytorch.platform>
      </properties>
    </profile>
  </profiles>
</project>
