<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.lethe</groupId>
    <artifactId>lethe</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>lethe-cli</artifactId>
  <description>The lethe command and the embedded stack.</description>

  <dependencies>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-jobs</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-client</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-console</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-gpu-inference</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-embedded</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-streaming-java</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-clients</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-base</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-runtime-web</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-statebackend-rocksdb</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <!-- For its signal handlers, since javac warns of any direct use of the JDK's. -->
      <groupId>org.jline</groupId>
      <artifactId>jline-terminal</artifactId>
      <exclusions>
        <exclusion>
          <groupId>org.jline</groupId>
          <artifactId>jline-native</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-store</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-gpu-inference</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-test-utils</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>org.apache.logging.log4j</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.microsoft.playwright</groupId>
      <artifactId>playwright</artifactId>
      <version>${playwright.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <!-- A large download, which only the profile "outside" needs. -->
          <groupId>com.microsoft.playwright</groupId>
          <artifactId>driver-bundle</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-agents</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.lethe</groupId>
      <artifactId>lethe-examples</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.langchain4j</groupId>
      <artifactId>langchain4j-core</artifactId>
      <version>${langchain4j.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <main.class>dev.lethe.cli.Lethe</main.class>
    <playwright.version>1.64.0</playwright.version>
  </properties>

  <profiles>
    <profile>
      <!-- target/lethe-VERSION.tar.gz. With -Dquick, ask for it by name. -->
      <id>package</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <!-- The package's PostgreSQL and PyTorch are for one system, so native code for others is left out. -->
            <artifactId>maven-antrun-plugin</artifactId>
            <version>3.1.0</version>
            <executions>
              <execution>
                <phase>prepare-package</phase>
                <goals>
                  <goal>run</goal>
                </goals>
                <configuration>
                  <target>
                    <condition property="other.os" value="linux" else="osx">
                      <os family="mac"/>
                    </condition>
                    <macrodef name="slim">
                      <attribute name="jar"/>
                      <attribute name="without"/>
                      <sequential>
                        <local name="file"/>
                        <basename property="file" file="@{jar}"/>
                        <zip destfile="${project.build.directory}/slim/${file}">
                          <zipfileset src="@{jar}" excludes="@{without}"/>
                        </zip>
                      </sequential>
                    </macrodef>
                    <delete dir="${project.build.directory}/slim"/>
                    <slim jar="${com.ververica:frocksdbjni:jar}" without="*-${other.os}*,*-win*,*-linux32*,*-ppc*,*-musl*"/>
                    <slim jar="${ai.djl.huggingface:tokenizers:jar}" without="native/lib/${other.os}*/**,native/lib/win*/**"/>
                    <!-- Flink speaks no QUIC. -->
                    <slim jar="${org.apache.flink:flink-shaded-netty:jar}" without="META-INF/native/*quiche*"/>
                  </target>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-assembly-plugin</artifactId>
            <version>3.7.1</version>
            <executions>
              <execution>
                <phase>package</phase>
                <goals>
                  <goal>single</goal>
                </goals>
                <configuration>
                  <descriptors>
                    <descriptor>src/package/assembly.xml</descriptor>
                  </descriptors>
                  <finalName>lethe-${project.version}</finalName>
                  <appendAssemblyId>false</appendAssemblyId>
                  <attach>false</attach>
                  <tarLongFileMode>posix</tarLongFileMode>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>outside</id>
      <dependencies>
        <dependency>
          <groupId>com.microsoft.playwright</groupId>
          <artifactId>driver-bundle</artifactId>
          <version>${playwright.version}</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
