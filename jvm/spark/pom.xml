<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bitsieve</groupId>
    <artifactId>bitsieve-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>bitsieve-spark-parent</artifactId>
  <packaging>pom</packaging>

  <!-- Each builds ../src against its own Spark and Scala. -->
  <modules>
    <module>3.5</module>
    <module>4</module>
  </modules>

  <build>
    <sourceDirectory>../src/main/scala</sourceDirectory>
    <testSourceDirectory>../src/test/java</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>../src/test/resources</directory>
      </testResource>
    </testResources>
    <pluginManagement>
      <plugins>
        <plugin>
          <groupId>net.alchim31.maven</groupId>
          <artifactId>scala-maven-plugin</artifactId>
          <version>4.9.6</version>
          <configuration>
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
        <plugin>
          <!-- The tests run on the finished jar. They are short, so the quick compiler alone is faster. -->
          <artifactId>maven-failsafe-plugin</artifactId>
          <configuration>
            <argLine>-Xmx2g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC ${spark.jvm.options}</argLine>
            <runOrder>alphabetical</runOrder>
            <environmentVariables>
              <SPARK_LOCAL_IP>127.0.0.1</SPARK_LOCAL_IP>
              <SPARK_LOCAL_HOSTNAME>localhost</SPARK_LOCAL_HOSTNAME>
              <SPARK_HOME>${project.build.directory}/spark-home</SPARK_HOME>
              <SPARK_SCALA_VERSION>${scala.binary.version}</SPARK_SCALA_VERSION>
            </environmentVariables>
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
    </pluginManagement>
  </build>
</project>
