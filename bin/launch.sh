# Sourced by the scripts beside it: builds a module if its sources are newer, then runs it.
# GPEXT_SPARK=3.5 picks that Spark line, GPEXT_CLASSPATH adds jars, and GPEXT_JAVA_OPTS goes to java.

launch() {
  local module=$1 main=$2
  shift 2
  local root line profile=()
  root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
  line=spark${GPEXT_SPARK:-4}
  [ "$line" = spark4 ] || profile=("-P$line")
  local jar=$root/$module/target/gpext-$module-$line.jar
  local classpath=$root/$module/target/$line.classpath

  if [ ! -f "$jar" ] || [ ! -f "$classpath" ] || [ -n "$(find "$root"/pom.xml \
    "$root"/{connector,cli,"$module"}/{pom.xml,src/main} -newer "$classpath" -print -quit)" ]; then
    echo "Building gpext. The first build downloads Spark and takes a few minutes." >&2
    (cd "$root" && mvn -q -B -Dquick -Dmaven.test.skip ${profile[@]+"${profile[@]}"} \
      -pl "$module" -am package) >&2
  fi

  # shellcheck disable=SC2086 # The options are meant to be split.
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" "@$root/config/spark-jvm.args" "-Dgpext.root=$root" \
    ${GPEXT_JAVA_OPTS:-} \
    -cp "$jar:$(cat "$classpath")${GPEXT_CLASSPATH:+:$GPEXT_CLASSPATH}" "$main" "$@"
}
