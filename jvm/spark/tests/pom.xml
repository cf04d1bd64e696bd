<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bitsieve</groupId>
    <artifactId>bitsieve-parent</artifactId>
    <version>0.3.0</version>
    <relativePath>../..</relativePath>
  </parent>

  <artifactId>bitsieve-spark-tests</artifactId>
  <packaging>pom</packaging>

  <!-- Each runs ../src on a finished jar and one release of Spark. -->
  <modules>
    <module>3.5</module>
    <module>4</module>
    <module>4.1</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <maven.install.skip>true</maven.install.skip>
    <spark3.jar>${project.basedir}/../../3.5/target/bitsieve-spark_2.12-${project.version}.jar</spark3.jar>
    <spark4.jar>${project.basedir}/../../4/target/bitsieve-spark_2.13-${project.version}.jar</spark4.jar>
  </properties>

  <dependencies>
    <dependency>
      <!-- A writer of Parquet that shares no code with Spark's. -->
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>1.4.1.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testSourceDirectory>../src/test/java</testSourceDirectory>
    <testResources>
      <testResource>
        <directory>../src/test/resources</directory>
      </testResource>
    </testResources>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <configuration>
            <skipIfEmpty>true</skipIfEmpty>
          </configuration>
        </plugin>
        <plugin>
          <!-- The tests are short, so the quick compiler alone is faster. -->
          <artifactId>maven-failsafe-plugin</artifactId>
          <configuration>
            <argLine>-Xmx2g -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC ${spark.jvm.options}</argLine>
            <runOrder>alphabetical</runOrder>
            <systemPropertyVariables>
              <other.jar>${other.jar}</other.jar>
            </systemPropertyVariables>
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
