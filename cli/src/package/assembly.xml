<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>package</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>src/package/bin/lethe</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>src/package/java.sh</source>
      <outputDirectory>libexec</outputDirectory>
    </file>
    <file>
      <source>${project.build.directory}/lethe-cli.jar</source>
      <outputDirectory>libexec</outputDirectory>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.parent.basedir}</directory>
      <outputDirectory>.</outputDirectory>
      <includes>
        <include>LICENSE</include>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>docs/**</include>
        <include>deploy/**</include>
        <include>examples/commands.jsonl</include>
        <include>skills/**</include>
      </includes>
      <excludes>
        <!-- Terraform's state can hold secrets. -->
        <exclude>**/.terraform*/**</exclude>
        <exclude>**/*.tfstate*</exclude>
        <exclude>**/*.tfvars*</exclude>
      </excludes>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/slim</directory>
      <outputDirectory>libexec/lib</outputDirectory>
      <fileMode>0644</fileMode>
    </fileSet>
  </fileSets>
  <dependencySets>
    <dependencySet>
      <!-- Where, and under the names that, the jar's manifest looks for them. -->
      <outputDirectory>libexec/lib</outputDirectory>
      <outputFileNameMapping>${artifact.artifactId}-${artifact.baseVersion}${dashClassifier?}.${artifact.extension}</outputFileNameMapping>
      <useProjectArtifact>false</useProjectArtifact>
      <excludes>
        <!-- These come from target/slim. -->
        <exclude>com.ververica:frocksdbjni</exclude>
        <exclude>ai.djl.huggingface:tokenizers</exclude>
        <exclude>org.apache.flink:flink-shaded-netty</exclude>
      </excludes>
      <fileMode>0644</fileMode>
    </dependencySet>
  </dependencySets>
</assembly>
