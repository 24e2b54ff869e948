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

  <properties>
    <maven.source.skip>false</maven.source.skip>
    <maven.javadoc.skip>false</maven.javadoc.skip>
  </properties>

  <build>
    <resources>
      <!-- TLC looks for a module beside the one that extends it, so the jar has them all in one folder. -->
      <resource>
        <directory>tla</directory>
        <targetPath>espalier-spec</targetPath>
        <includes>
          <include>models.txt</include>
        </includes>
      </resource>
      <resource>
        <directory>tla/common</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/fence</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/membership</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/routing</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/broadcast</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/terms</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/jobs</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/flow</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/groups</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/history</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
      <resource>
        <directory>tla/slurm</directory>
        <targetPath>espalier-spec</targetPath>
      </resource>
    </resources>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <configuration>
            <!-- With no class to document, the tool must be asked for the module's page. -->
            <additionalOptions>--module io.espalier.spec</additionalOptions>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
