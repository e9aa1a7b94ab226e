# Sourced by it/benchmark and it/chaos.
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/examples/build.sh"

# run JVM_FLAGS... MAIN_CLASS ARGUMENTS...: builds what has changed, then starts the harness.
run() {
  require_jdk
  build it "$(echo {connector-spark,examples/engines}/spark-{3.5,4} \
    {connector-flink,examples/engines}/flink-{1.20,2} tunnel-cli it/sdk it/suite | tr ' ' ,)"
  local jars=(
    it/suite/target/maxcompute-it-suite.jar
    examples/launcher/target/maxcompute-examples-launcher.jar
    target/dist/maxcompute-emulator.jar
    it/sdk/target/jars/{tpch,guava,failureaccess}.jar
  )
  cd "$root"
  exec "$java" -cp "$(IFS=:; echo "${jars[*]}")" "$@"
}
