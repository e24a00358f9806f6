# shellcheck shell=sh
# Shared by the scripts that run a module from a checkout. They set $root first.

# shellcheck source=cli/src/package/java.sh
. "${root:?}/cli/src/package/java.sh"

# build MODULE MAVEN_OPTION... builds the module if it is missing or out of date.
build() {
  module=$1
  shift
  jar="$root/$module/target/lethe-$module.jar"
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
  run_jar "$jar" "$@"
}
