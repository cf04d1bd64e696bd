<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bitsieve</groupId>
    <artifactId>bitsieve-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>bitsieve-spark-parent</artifactId>
  <packaging>pom</packaging>

  <!-- Each builds ../src against its own Spark and Scala. -->
  <modules>
    <module>3.5</module>
    <module>4</module>
  </modules>

  <properties>
    <cargo.directory>${project.basedir}/../../..</cargo.directory>
    <!-- The crate in native/ holds the Java library's native half too, so the jar has it in that one's place. -->
    <!-- It has a folder of its own, or cargo would compile the core again whenever the core's features change. -->
    <scan.target>target/spark</scan.target>
    <scan.alongside/>
    <scan.directory>${cargo.directory}/${scan.target}/release</scan.directory>
    <scan.files>${native.prefix}bitsieve_spark${native.suffix}</scan.files>
    <scan.path>dev/bitsieve/${native.os}-${native.arch}</scan.path>
    <scan.replaces>${scan.path}/*</scan.replaces>
  </properties>

  <build>
    <sourceDirectory>../src/main/scala</sourceDirectory>
    <resources>
      <resource>
        <directory>${scan.directory}</directory>
        <targetPath>${scan.path}</targetPath>
        <includes>
          <include>${scan.files}</include>
        </includes>
      </resource>
    </resources>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>org.codehaus.mojo</groupId>
          <artifactId>exec-maven-plugin</artifactId>
          <configuration>
            <executable>cargo</executable>
            <workingDirectory>${cargo.directory}</workingDirectory>
            <commandlineArgs>build --release --locked --package bitsieve-spark ${scan.alongside} --target-dir ${scan.target}</commandlineArgs>
          </configuration>
          <executions>
            <execution>
              <phase>generate-resources</phase>
              <goals>
                <goal>exec</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <groupId>net.alchim31.maven</groupId>
          <artifactId>scala-maven-plugin</artifactId>
          <version>4.9.6</version>
          <configuration>
            <!-- Beside the shared sources, each jar has one that names its Spark. -->
            <sourceDir>${project.basedir}/src/main/scala</sourceDir>
            <scalaVersion>${scala.version}</scalaVersion>
            <recompileMode>all</recompileMode>
            <checkMultipleScalaVersions>false</checkMultipleScalaVersions>
            <args>
              <arg>-deprecation</arg>
              <arg>-feature</arg>
              <arg>-Xlint</arg>
              <arg>-Xfatal-warnings</arg>
            </args>
            <jvmArgs>
              <jvmArg>-XX:TieredStopAtLevel=1</jvmArg>
            </jvmArgs>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>compile</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <configuration>
            <filters>
              <filter>
                <artifact>dev.bitsieve:bitsieve</artifact>
                <excludes>
                  <exclude>META-INF/MANIFEST.MF</exclude>
                  <exclude>${scan.replaces}</exclude>
                </excludes>
              </filter>
            </filters>
          </configuration>
          <executions>
            <execution>
              <goals>
                <goal>shade</goal>
              </goals>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <!-- Otherwise a second build shades the jar that is already shaded. -->
            <forceCreation>true</forceCreation>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>

  <profiles>
    <profile>
      <!-- For scripts/dist: takes built libraries, in a folder for each platform. -->
      <id>prebuilt</id>
      <activation>
        <property>
          <name>scan.libraries</name>
        </property>
      </activation>
      <properties>
        <exec.skip>true</exec.skip>
        <scan.directory>${scan.libraries}</scan.directory>
        <scan.files>*/*</scan.files>
        <scan.path>dev/bitsieve</scan.path>
        <scan.replaces>dev/bitsieve/*-*/*</scan.replaces>
      </properties>
    </profile>
    <profile>
      <!-- The tests come after both jars, since each is also tried on the other's Spark. -->
      <id>tests</id>
      <activation>
        <property>
          <name>!skipTests</name>
        </property>
      </activation>
      <modules>
        <module>tests</module>
      </modules>
    </profile>
  </profiles>
</project>
