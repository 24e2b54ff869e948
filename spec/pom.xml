<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.espalier</groupId>
    <artifactId>espalier-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>espalier-spec</artifactId>
  <description>The TLA+ modules and their models.</description>

  <build>
    <resources>
      <resource>
        <directory>tla</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
    </resources>
  </build>
</project>
