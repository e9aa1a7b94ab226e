<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.maxcompute.connector</groupId>
    <artifactId>maxcompute-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>maxcompute-examples</artifactId>
  <packaging>pom</packaging>
  <description>Example jobs, the demo, and the stock engines that they run on</description>

  <modules>
    <module>engines</module>
    <module>spark</module>
    <module>flink</module>
    <module>launcher</module>
  </modules>

  <properties>
    <!-- Nothing here is published. -->
    <maven.install.skip>true</maven.install.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <build>
    <finalName>${project.artifactId}</finalName>
  </build>
</project>
