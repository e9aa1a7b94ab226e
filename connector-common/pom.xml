<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.maxcompute.connector</groupId>
    <artifactId>maxcompute-parent</artifactId>
    <version>${revision}</version>
  </parent>

  <artifactId>maxcompute-common</artifactId>
  <description>Options, types, Tunnel sessions, range reads, block writes and commits, for every engine</description>

  <properties>
    <!-- The tests compare our bytes with the SDK's, whose Arrow needs this flag. -->
    <argLine>${test.jvm.flags} --add-opens java.base/java.nio=ALL-UNNAMED</argLine>
    <shaded>io.maxcompute.connector.shaded</shaded>
  </properties>

  <dependencies>
    <!-- Bundled and relocated. -->
    <dependency>
      <groupId>com.aliyun.odps</groupId>
      <artifactId>odps-sdk-core</artifactId>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.aliyun</groupId>
      <artifactId>credentials-java</artifactId>
      <version>1.0.2</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.httpcomponents.core5</groupId>
      <artifactId>httpcore5</artifactId>
      <version>5.3.6</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.2</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-format</artifactId>
      <version>${arrow.version}</version>
      <optional>true</optional>
    </dependency>

    <!-- JNI codecs cannot be relocated. Spark and Flink ship them, and the logging API. -->
    <dependency>
      <groupId>at.yawk.lz4</groupId>
      <artifactId>lz4-java</artifactId>
      <version>1.10.3</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial.snappy</groupId>
      <artifactId>snappy-java</artifactId>
      <version>1.1.10.7</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>1.7.36</version>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>io.maxcompute.connector</groupId>
      <artifactId>maxcompute-emulator</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>1.7.36</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <artifactSet>
                <includes>
                  <include>com.aliyun.odps:odps-sdk-core</include>
                  <include>com.aliyun.odps:odps-sdk-commons</include>
                  <include>com.aliyun:*</include>
                  <!-- The credential providers check host names with OkHttp's verifier. -->
                  <include>com.squareup.*:*</include>
                  <include>org.jetbrains.kotlin:kotlin-stdlib</include>
                  <!-- The SDK's type enum, which its upsert hashers use, is woven with AspectJ. -->
                  <include>org.aspectj:aspectjrt</include>
                  <include>commons-codec:commons-codec</include>
                  <include>com.google.code.gson:gson</include>
                  <include>com.google.flatbuffers:flatbuffers-java</include>
                  <include>org.apache.arrow:arrow-format</include>
                  <include>org.apache.httpcomponents.core5:httpcore5</include>
                </includes>
              </artifactSet>
              <minimizeJar>true</minimizeJar>
              <filters>
                <filter>
                  <!-- Classes and notices only: other resources would not be relocated. -->
                  <artifact>*:*</artifact>
                  <includes>
                    <include>com/**/*.class</include>
                    <include>org/**/*.class</include>
                    <include>ok*/**/*.class</include>
                    <include>kotlin/**/*.class</include>
                    <include>io/maxcompute/**</include>
                    <include>version.properties</include>
                    <include>META-INF/maxcompute/**</include>
                    <include>META-INF/NOTICE*</include>
                  </includes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.AppendingTransformer">
                  <resource>META-INF/NOTICE.txt</resource>
                </transformer>
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>META-INF/LICENSE</resource>
                  <file>${maven.multiModuleProjectDirectory}/LICENSE</file>
                </transformer>
              </transformers>
              <relocations>
                <!-- The credentials library's HTTP client cannot start without this file. -->
                <relocation>
                  <pattern>^version\.properties$</pattern>
                  <shadedPattern>io/maxcompute/connector/shaded/version.properties</shadedPattern>
                  <rawString>true</rawString>
                </relocation>
                <relocation>
                  <pattern>com.aliyun.</pattern>
                  <shadedPattern>${shaded}.com.aliyun.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>com.google.</pattern>
                  <shadedPattern>${shaded}.com.google.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.apache.</pattern>
                  <shadedPattern>${shaded}.org.apache.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>okhttp3.</pattern>
                  <shadedPattern>${shaded}.okhttp3.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>okio.</pattern>
                  <shadedPattern>${shaded}.okio.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>kotlin.</pattern>
                  <shadedPattern>${shaded}.kotlin.</shadedPattern>
                </relocation>
                <relocation>
                  <pattern>org.aspectj.</pattern>
                  <shadedPattern>${shaded}.org.aspectj.</shadedPattern>
                </relocation>
              </relocations>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
