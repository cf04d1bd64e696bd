<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bitsieve</groupId>
    <artifactId>bitsieve-parent</artifactId>
    <version>0.3.0</version>
  </parent>

  <artifactId>bitsieve</artifactId>
  <description>SIMD predicate kernels for query engines on the JVM</description>

  <properties>
    <cargo.directory>${project.basedir}/../..</cargo.directory>
    <!-- The jar holds the library that cargo builds for this machine, under the name that NativeLibrary looks for. -->
    <native.directory>${cargo.directory}/target/release</native.directory>
    <native.files>${native.prefix}bitsieve_jni${native.suffix}</native.files>
    <native.path>dev/bitsieve/${native.os}-${native.arch}</native.path>
    <!-- JNI's warnings fail nothing by themselves, so they go to a log that jvm/run reads. -->
    <argLine>
      -Xcheck:jni -XX:+UnlockDiagnosticVMOptions -XX:+LogVMOutput -XX:LogFile=target/vm-%p.log
      --add-opens=java.base/java.nio=ALL-UNNAMED
    </argLine>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-c-data</artifactId>
      <version>19.0.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-memory-unsafe</artifactId>
      <version>19.0.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>${native.directory}</directory>
        <targetPath>${native.path}</targetPath>
        <includes>
          <include>${native.files}</include>
        </includes>
      </resource>
      <resource>
        <directory>${cargo.directory}</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>LICENSE</include>
        </includes>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <configuration>
          <executable>cargo</executable>
          <workingDirectory>${cargo.directory}</workingDirectory>
        </configuration>
        <executions>
          <execution>
            <id>native</id>
            <phase>generate-resources</phase>
            <goals>
              <goal>exec</goal>
            </goals>
            <configuration>
              <commandlineArgs>build --release --locked --package bitsieve-jni --target-dir target</commandlineArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifestEntries>
              <Automatic-Module-Name>dev.bitsieve</Automatic-Module-Name>
            </manifestEntries>
          </archive>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- For scripts/dist: takes built libraries, in a folder for each platform, and their dependencies' licences. -->
      <id>prebuilt</id>
      <activation>
        <property>
          <name>native.libraries</name>
        </property>
      </activation>
      <properties>
        <exec.skip>true</exec.skip>
        <native.directory>${native.libraries}</native.directory>
        <native.files>*/*</native.files>
        <native.path>dev/bitsieve</native.path>
      </properties>
      <build>
        <resources>
          <resource>
            <directory>${native.licenses}</directory>
            <targetPath>META-INF/licenses</targetPath>
          </resource>
        </resources>
      </build>
    </profile>
    <profile>
      <!-- Cross-builds the library for Linux on aarch64 too, and adds it to the jar. -->
      <id>aarch64</id>
      <build>
        <resources>
          <resource>
            <directory>${cargo.directory}/target/aarch64-unknown-linux-gnu/release</directory>
            <targetPath>dev/bitsieve/linux-aarch64</targetPath>
            <includes>
              <include>libbitsieve_jni.so</include>
            </includes>
          </resource>
        </resources>
        <plugins>
          <plugin>
            <groupId>org.codehaus.mojo</groupId>
            <artifactId>exec-maven-plugin</artifactId>
            <executions>
              <execution>
                <id>native-aarch64</id>
                <phase>generate-resources</phase>
                <goals>
                  <goal>exec</goal>
                </goals>
                <configuration>
                  <commandlineArgs>build --release --locked --package bitsieve-jni --target-dir target --target aarch64-unknown-linux-gnu</commandlineArgs>
                  <environmentVariables>
                    <CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER>aarch64-linux-gnu-gcc</CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <!-- Runs the tests again on the java that the property names. -->
      <id>second-jdk</id>
      <activation>
        <property>
          <name>second.java</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>second-jdk</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <jvm>${second.java}</jvm>
                  <argLine>${argLine} --enable-native-access=ALL-UNNAMED</argLine>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
