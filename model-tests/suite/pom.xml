<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.espalier</groupId>
    <artifactId>espalier-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>espalier-suite</artifactId>
  <description>The tests that tie the implementation to the spec, and the modules to each other.</description>

  <dependencies>
    <dependency>
      <groupId>io.espalier</groupId>
      <artifactId>espalier-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <!-- Lints and type-checks the pictures' script. Later versions need Java 21. -->
      <groupId>com.google.javascript</groupId>
      <artifactId>closure-compiler</artifactId>
      <version>v20240317</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- Much of the time goes into waiting for child processes. -->
          <forkCount>2</forkCount>
          <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Fuzzes one parser in a JVM of its own, since Jazzer instruments all that shares one with it. -->
      <id>jazzer</id>
      <properties>
        <parser>wire</parser>
        <seconds>45</seconds>
        <corpus>${project.build.directory}/jazzer/${parser}</corpus>
      </properties>
      <dependencies>
        <dependency>
          <groupId>com.code-intelligence</groupId>
          <artifactId>jazzer</artifactId>
          <version>0.30.0</version>
          <scope>test</scope>
        </dependency>
      </dependencies>
      <build>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <version>3.6.4</version>
            <executions>
              <execution>
                <phase>test-compile</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <executable>${java.home}/bin/java</executable>
                  <workingDirectory>${project.build.directory}</workingDirectory>
                  <classpathScope>test</classpathScope>
                  <arguments>
                    <argument>-Xmx1g</argument>
                    <!-- Jazzer's check of sun.misc.Unsafe throws on the queues that Netty builds with it. -->
                    <argument>-Dio.netty.noUnsafe=true</argument>
                    <argument>-Despalier.root=${maven.multiModuleProjectDirectory}</argument>
                    <argument>-classpath</argument>
                    <classpath/>
                    <argument>com.code_intelligence.jazzer.Jazzer</argument>
                    <argument>--target_class=io.espalier.suite.JazzerTarget</argument>
                    <argument>--target_args=${parser} ${corpus}</argument>
                    <argument>--instrumentation_includes=io.espalier.**</argument>
                    <argument>-max_total_time=${seconds}</argument>
                    <argument>-timeout=30</argument>
                    <argument>${corpus}</argument>
                  </arguments>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>distribution</id>
      <activation>
        <property>
          <name>!build.folder</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <!-- The tests named ...IT need the jars and the distribution, which "mvn test" does not make. -->
            <artifactId>maven-failsafe-plugin</artifactId>
            <version>3.6.1</version>
            <configuration>
              <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</argLine>
              <systemPropertyVariables>
                <espalier.root>${maven.multiModuleProjectDirectory}</espalier.root>
              </systemPropertyVariables>
              <properties>
                <configurationParameters>jqwik.database =</configurationParameters>
              </properties>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- Builds the projects in examples/ against this build's jars, in a repository of their own. -->
      <id>examples</id>
      <activation>
        <property>
          <name>espalier.full</name>
          <value>true</value>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-invoker-plugin</artifactId>
            <version>3.10.1</version>
            <configuration>
              <projectsDirectory>${maven.multiModuleProjectDirectory}/examples</projectsDirectory>
              <cloneProjectsTo>${project.build.directory}/examples</cloneProjectsTo>
              <localRepositoryPath>${project.build.directory}/examples-repository</localRepositoryPath>
              <settingsFile>src/test/examples-settings.xml</settingsFile>
              <mergeUserSettings>true</mergeUserSettings>
              <scope>test</scope>
              <goals>
                <goal>test</goal>
              </goals>
              <mavenOpts>-XX:+UseSerialGC -XX:TieredStopAtLevel=1</mavenOpts>
              <failIfNoProjects>true</failIfNoProjects>
              <streamLogsOnFailures>true</streamLogsOnFailures>
            </configuration>
            <executions>
              <execution>
                <goals>
                  <goal>install</goal>
                  <goal>run</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
