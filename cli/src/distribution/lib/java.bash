# shellcheck shell=bash
# Replaces the shell by the espalier command's JVM: source java.bash CLASS-PATH ARGUMENTS...
# A job gets the environment as it came. So this sets no variable that it has not saved, as JvmVariables.java expects.

espalier_save() { # NAME...
  while (($#)); do
    export "ESPALIER_SAVED_$1=${!1+=${!1}}"
    shift
  done
}

# Debian's alternatives and other packagers add a suffix.
case ${0##*/} in
  mpiexec | mpirun | mpiexec.* | mpirun.*) set -- "$1" run "${@:2}" ;;
esac

# Succeeds if the folder has the launcher's class-data archive for this Java. With another's, a JVM would use none at all.
espalier_has_archive() { # FOLDER
  [[ -n ${JAVA_HOME-} ]] || hash java 2>/dev/null || return
  [[ -r $1/launcher.jsa && ${JAVA_HOME:-${BASH_CMDS[java]}}${JAVA_HOME:+/bin/java} -ef $1/launcher.java ]]
}

if [[ ${2-} == run && ${3-} == --on ]]; then
  # Such a client only copies bytes, and would compete with the job for the CPU while it compiled.
  set -- -XX:TieredStopAtLevel=1 -cp "$1" io.espalier.cli.JobMain "${@:2}"
elif [[ ${2-} == run ]]; then
  set -- -Despalier.command="$0" -cp "$1" io.espalier.cli.JobMain "${@:2}"
else
  set -- -Despalier.command="$0" -cp "$1" io.espalier.cli.Main "${@:2}"
fi

if [[ ${5-} == run || ${5-} == serve ]]; then
  # DaemonJvm.java chooses between the same two folders.
  if espalier_has_archive "${3%/\*}"; then
    set -- "-XX:SharedArchiveFile=${3%/\*}/launcher.jsa" "$@"
  elif espalier_has_archive "${XDG_CACHE_HOME:-${HOME-}/.cache}/espalier${3%/\*}"; then
    set -- "-XX:SharedArchiveFile=${XDG_CACHE_HOME:-${HOME-}/.cache}/espalier${3%/\*}/launcher.jsa" "$@"
  fi
  espalier_save JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS _JAVA_SR_SIGNUM MALLOC_ARENA_MAX LD_LIBRARY_PATH
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS
  export _JAVA_SR_SIGNUM=50 MALLOC_ARENA_MAX=2
  # The launcher reads the user's limit on open files before it raises it. The rest is to fit under ulimit -v.
  set -- -XX:-MaxFDLimit -XX:CompressedClassSpaceSize=64m -XX:ReservedCodeCacheSize=64m "$@"
fi

# Huge pages spare these two most of their page faults. A JVM that asks for them in vain prints a warning.
if [[ ${5-} == fuzz || ${5-} == simulate ]] && grep -qs '\[madvise]' /sys/kernel/mm/transparent_hugepage/enabled; then
  set -- -XX:+UseTransparentHugePages "$@"
fi

# A JVM refuses to start with two collectors.
if [[ ! "${JAVA_TOOL_OPTIONS-} ${JDK_JAVA_OPTIONS-} ${_JAVA_OPTIONS-} " =~ -XX:\+Use[[:alnum:]]+GC[^[:alnum:]] ]]; then
  set -- -XX:+UseSerialGC "$@"
fi

# With less inlining, the compiler takes seconds and not half a minute to bring the fuzzer up to speed.
# A heap that grows in large steps spares a large simulation most full collections.
# The JVM's own words go to standard error. Its file in /tmp would clash between containers that share that folder.
# Later JDKs warn of the launcher's calls to libc, unless native access is enabled.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:MinHeapFreeRatio=70 \
  -XX:MaxInlineLevel=3 -XX:FreqInlineSize=80 -XX:InlineSmallCode=800 -XX:LoopUnrollLimit=0 \
  -Xlog:all=off:stdout '-Xlog:all=warning,cds*=off:stderr' -XX:+DisplayVMOutputToStderr -XX:-UsePerfData \
  --enable-native-access=ALL-UNNAMED "$@"
