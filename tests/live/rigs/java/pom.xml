<?xml version="1.0" encoding="UTF-8"?>
<!-- Only lists the jars. The installer gives Minestom's version, and compiles with javac. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>hodman</groupId>
  <artifactId>minestom-rig</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>net.minestom</groupId>
      <artifactId>minestom</artifactId>
      <version>${minestom}</version>
    </dependency>
    <dependency>
      <groupId>rocks.minestom</groupId>
      <artifactId>placement</artifactId>
      <version>0.2.0</version>
    </dependency>
    <!-- 26.2's own version, in place of 1.21.11's 5.1.0, which not every mirror has. -->
    <dependency>
      <groupId>net.kyori</groupId>
      <artifactId>adventure-api</artifactId>
      <version>5.2.0</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <version>2.0.17</version>
    </dependency>
  </dependencies>
</project>
