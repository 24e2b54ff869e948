<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.espalier</groupId>
    <artifactId>espalier-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>espalier-launch</artifactId>
  <description>Starts daemons and ranks, and serves them PMI-1 and PMIx.</description>

  <dependencies>
    <dependency>
      <groupId>io.espalier</groupId>
      <artifactId>espalier-node</artifactId>
    </dependency>
    <dependency>
      <groupId>io.espalier</groupId>
      <artifactId>espalier-placement</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna-jpms</artifactId>
      <version>5.19.1</version>
    </dependency>
  </dependencies>
</project>
