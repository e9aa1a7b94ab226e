<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.maxcompute.connector</groupId>
    <artifactId>maxcompute-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>maxcompute-emulator</artifactId>
  <description>A strict, local MaxCompute for tests and demos</description>

  <properties>
    <shaded>io.maxcompute.connector.emulator.shaded</shaded>
    <dist.sql.engine>org.duckdb:duckdb_jdbc</dist.sql.engine>
    <!-- For the SDK's Arrow vectors, in the tests only. -->
    <argLine>${test.jvm.flags} --add-opens=java.base/java.nio=ALL-UNNAMED</argLine>
  </properties>

  <dependencies>
    <!-- Bundled and relocated. The SDK gives its SQL grammar and its hash functions. -->
    <dependency>
      <groupId>com.aliyun.odps</groupId>
      <artifactId>odps-sdk-core</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-codec-http</artifactId>
      <version>4.1.130.Final</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-format</artifactId>
      <version>${arrow.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.2</version>
      <optional>true</optional>
    </dependency>

    <!-- Native code cannot be relocated, so these stay ordinary dependencies that a host can manage. -->
    <dependency>
      <groupId>at.yawk.lz4</groupId>
      <artifactId>lz4-java</artifactId>
      <version>1.10.3</version>
    </dependency>
    <dependency>
      <groupId>com.github.luben</groupId>
      <artifactId>zstd-jni</artifactId>
      <version>1.5.7-6</version>
    </dependency>
    <dependency>
      <groupId>org.xerial.snappy</groupId>
      <artifactId>snappy-java</artifactId>
      <version>1.1.10.7</version>
    </dependency>
    <dependency>
      <groupId>org.duckdb</groupId>
      <artifactId>duckdb_jdbc</artifactId>
      <version>1.5.6.0</version>
    </dependency>

    <!-- Whoever uses the JUnit extension or the container class brings these. -->
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <id>library</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <artifactSet>
                <includes>
                  <include>com.aliyun.odps:odps-sdk-core</include>
                  <include>com.aliyun.odps:odps-sdk-commons</include>
                  <include>com.google.code.gson:gson</include>
                  <include>com.google.flatbuffers:flatbuffers-java</include>
                  <include>io.netty:netty-buffer</include>
                  <include>io.netty:netty-codec</include>
                  <include>io.netty:netty-codec-http</include>
                  <include>io.netty:netty-common</include>
                  <include>io.netty:netty-resolver</include>
                  <include>io.netty:netty-transport</include>
                  <include>org.antlr:antlr4-runtime</include>
                  <include>org.apache.arrow:arrow-format</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>com.aliyun.odps:odps-sdk-core</artifact>
                  <includes>
                    <include>com/aliyun/odps/sqa/commandapi/antlr/sql/*.class</include>
                    <include>com/aliyun/odps/tunnel/hasher/**</include>
                  </includes>
                </filter>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>${shaded}.netty</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.aliyun</pattern>
                  <shadedPattern>${shaded}.aliyun</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google</pattern>
                  <shadedPattern>${shaded}.google</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.antlr</pattern>
                  <shadedPattern>${shaded}.antlr</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.arrow</pattern>
                  <shadedPattern>${shaded}.arrow</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
          <!-- The library and its native dependencies, as one runnable jar. -->
          <execution>
            <id>runnable</id>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${dist.directory}/${project.artifactId}.jar</outputFile>
              <artifactSet>
                <includes>
                  <include>at.yawk.lz4:lz4-java</include>
                  <include>com.github.luben:zstd-jni</include>
                  <include>org.xerial.snappy:snappy-java</include>
                  <include>${dist.sql.engine}</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>**/module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>io.maxcompute.connector.emulator.Main</mainClass>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Packing DuckDB takes most of the build's time; without it the runnable jar runs only plain queries. -->
    <profile>
      <id>quick</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <dist.sql.engine>none:none</dist.sql.engine>
      </properties>
    </profile>
  </profiles>
</project>
