# Sourced by examples/demo, it/benchmark, it/chaos and it/twins, which set $root.
java=${JAVA_HOME:+$JAVA_HOME/bin/}java

fail() {
  echo "$1" >&2
  exit 2
}

# Sets $jdk to the major version.
require_jdk() {
  command -v "$java" > /dev/null || fail "Cannot find $java. Install JDK 17."
  jdk=$("$java" -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.specification.version = \([0-9]*\).*/\1/p')
  [ "$jdk" -ge 17 ] || fail "$java is older than JDK 17. Point JAVA_HOME at a newer one."
}

# build NAME MODULES: packages the modules and what they need, unless no source has changed since.
build() {
  local log=$root/target/$1-build.log stamp=$root/target/$1.built
  if [ -e "$stamp" ] && [ -z "$(find "$root" \( -name target -o -name .git \) -prune -o \
    -type f \( -name pom.xml -o -path '*/src/main/*' \) -newer "$stamp" -print)" ]; then
    return
  fi
  command -v mvn > /dev/null || fail "Cannot find mvn. Install Maven."
  echo "Building. The first build downloads the engine and takes a few minutes." >&2
  mkdir -p "$root/target"
  touch "$stamp.new"
  # -Dquick skips the checks. Alone, it would also leave the SQL engine out of the emulator's jar.
  if ! (cd "$root" && mvn --batch-mode --no-transfer-progress -Dmaven.test.skip \
    -Dquick --projects "$2" --also-make package) > "$log" 2>&1; then
    tail -n 30 "$log" >&2
    fail "The build failed. Its log is $log."
  fi
  mv "$stamp.new" "$stamp"
}
