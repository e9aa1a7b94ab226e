# From the repository's root, after `mvn -DskipTests package`:
#   docker build -f emulator/Dockerfile -t maxcompute-emulator target/dist
FROM eclipse-temurin:17-jre
COPY maxcompute-emulator.jar /opt/maxcompute-emulator.jar
USER nobody
EXPOSE 8080
ENTRYPOINT ["java", "-XX:MaxRAMPercentage=75", "-jar", "/opt/maxcompute-emulator.jar", "--host", "0.0.0.0"]
