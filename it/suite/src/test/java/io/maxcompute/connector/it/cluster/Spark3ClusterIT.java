package io.maxcompute.connector.it.cluster;

import io.maxcompute.connector.examples.launcher.Engine;

class Spark3ClusterIT extends SparkScenarios {
  Spark3ClusterIT() {
    super(Engine.SPARK_3_5);
  }
}
