# shellcheck shell=sh
# How Lethe's JVM is started, from a checkout and from the package alike.

# run_jar JAR ARGUMENT...
run_jar() {
  java="${JAVA_HOME:+$JAVA_HOME/bin/}java"
  if ! command -v "$java" >/dev/null; then
    echo "lethe: cannot find $java. Install Java 17, or set JAVA_HOME." >&2
    exit 2
  fi
  terminal=false
  [ -t 2 ] && terminal=true
  # Java decodes arguments and file names by the locale, and ids are not all ASCII.
  case "${LC_ALL:-${LC_CTYPE:-${LANG:-C}}}" in C | POSIX) export LC_ALL=C.UTF-8 ;; esac
  # Sizes that spare the start its full collections. Memory is taken only as it is used.
  gc='-XX:+UseParallelGC -XX:MetaspaceSize=256m -XX:InitialRAMPercentage=6'
  # Compiling Kafka and Flink takes a quarter of a short run. Less inlining makes it cheaper.
  jit='-XX:FreqInlineSize=100 -XX:InlineSmallCode=1000'
  # shellcheck disable=SC2086 # The variables hold several options.
  exec "$java" $gc $jit -Dlethe.terminal=$terminal ${LETHE_JAVA_OPTS:-} -jar "$@"
}
