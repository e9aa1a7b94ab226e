package io.maxcompute.connector.emulator;

import io.maxcompute.connector.emulator.annotation.PublicApi;
import java.util.Map;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.utility.DockerImageName;

/** The emulator's image under Testcontainers, for tests that want it outside their own JVM. */
@PublicApi
public final class EmulatorContainer extends GenericContainer<EmulatorContainer> {
  private static final int PORT = 8080;

  /** Runs the image that {@code emulator/Dockerfile} builds, by the name that it was given. */
  public EmulatorContainer(String image) {
    super(DockerImageName.parse(image));
    withExposedPorts(PORT).waitingFor(Wait.forLogMessage(".*listening at.*\\n", 1));
  }

  /** The API's endpoint, once the container has started. */
  public String endpoint() {
    return "http://" + getHost() + ":" + getMappedPort(PORT) + "/api";
  }

  /** The connector's options for this container, in a new map that may be added to. */
  public Map<String, String> options() {
    return Emulator.options(endpoint());
  }
}
