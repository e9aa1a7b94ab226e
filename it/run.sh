# Sourced by it/benchmark, it/chaos and it/twins.
root=$(cd "$(dirname "$0")/.." && pwd)
source "$root/examples/build.sh"

# run JVM_FLAGS... MAIN_CLASS ARGUMENTS...: builds what has changed, then starts the harness.
run() {
  require_jdk
  build it it/suite
  local jars=(
    it/suite/target/maxcompute-it-suite.jar
    examples/launcher/target/maxcompute-examples-launcher.jar
    target/dist/maxcompute-emulator.jar
    it/sdk/target/jars/{tpch,guava,failureaccess}.jar
  )
  cd "$root"
  exec "$java" -cp "$(IFS=:; echo "${jars[*]}")" "$@"
}
