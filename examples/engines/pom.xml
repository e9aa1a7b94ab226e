<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.maxcompute.connector</groupId>
    <artifactId>maxcompute-examples</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>maxcompute-engines</artifactId>
  <packaging>pom</packaging>
  <description>Each module copies one stock engine's jars to its target/jars</description>

  <modules>
    <module>spark-3.5</module>
    <module>spark-4</module>
    <module>flink-1.20</module>
    <module>flink-2</module>
  </modules>

  <properties>
    <log4j.version>2.24.3</log4j.version>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/jars</outputDirectory>
              <!-- So that a change of version replaces a jar instead of adding a second one. -->
              <stripVersion>true</stripVersion>
              <prependGroupId>true</prependGroupId>
              <overWriteIfNewer>false</overWriteIfNewer>
              <overWriteReleases>true</overWriteReleases>
              <silent>true</silent>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
