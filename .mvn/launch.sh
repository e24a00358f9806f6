# shellcheck shell=sh
# Shared by the scripts that run a module from a checkout. They set $root first.

# build MODULE MAVEN_OPTION... builds the module if it is missing or out of date.
build() {
  module=$1
  shift
  jar="${root:?}/$module/target/lethe-$module.jar"
  stamp="$root/$module/target/launcher.stamp"
  if [ ! -f "$jar" ] || [ ! -f "$stamp" ] ||
    [ -n "$(find "$root/pom.xml" "$root"/*/pom.xml "$root"/*/src/main ${also_watch:+"$also_watch"} \
      -newer "$stamp" | head -n 1)" ]; then
    echo "Building Lethe. The first time, Maven downloads its libraries." >&2
    (cd "$root" && mvn --batch-mode --quiet -Dstyle.color=never -Dquick "$@" \
      --projects "$module" --also-make package </dev/null >&2) || exit 2
    touch "$stamp"
  fi
}

# launch MODULE ARGUMENT...
launch() {
  build "$1" -Dmaven.test.skip
  shift
  terminal=false
  [ -t 2 ] && terminal=true
  # Java decodes arguments and file names by the locale, and ids are not all ASCII.
  case "${LC_ALL:-${LC_CTYPE:-${LANG:-C}}}" in C | POSIX) export LC_ALL=C.UTF-8 ;; esac
  # Sizes that spare the start its full collections. Memory is taken only as it is used.
  gc='-XX:+UseParallelGC -XX:MetaspaceSize=256m -XX:InitialRAMPercentage=6'
  # shellcheck disable=SC2086 # The variables hold several options.
  exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" $gc -Dlethe.terminal=$terminal \
    ${LETHE_JAVA_OPTS:-} -jar "$jar" "$@"
}
