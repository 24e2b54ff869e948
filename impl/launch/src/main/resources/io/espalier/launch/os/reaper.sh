#!/bin/sh
# Ends what its owner has started, however the owner itself ends. Reaper.java says how it is called.
owner=$1 folder=$2 host=$3
ranks=none starters=none marked=no
trap '' HUP INT TERM PIPE USR1 USR2

# Sessions and not process groups, because shells and tools such as timeout make groups of their own.
in_sessions() { # SESSION|SESSION...
  grep -shE "\) [^ZX] [0-9]+ [0-9]+ ($1) [^)]*\$" /proc/[0-9]*/stat | cut -d ' ' -f 1
}

# The variable also finds what has left its session, and a rank that the daemon did not live to tell of.
find_ranks() {
  [ $marked = yes ] && found=$(
    in_sessions "$ranks"
    grep -slzxF "ESPALIER_TMPDIR=$folder" /proc/[0-9]*/environ | cut -d / -f 3
  ) && [ -n "$found" ]
}

find_starters() {
  [ "$starters" != none ] && found=$(in_sessions "$starters") && [ -n "$found" ]
}

signal_found() {
  # shellcheck disable=SC2046 # One word for each process.
  kill -s "$1" $(echo "$found" | sort -u)
}

kill_after() { # TWENTIETHS-OF-A-SECOND FINDER
  left=$1
  while [ "$left" -gt -20 ] && "$2"; do
    [ "$left" -gt 0 ] || signal_found KILL
    left=$((left - 1))
    sleep 0.05
  done
}

stop_ranks() {
  if find_ranks; then
    signal_found TERM
    signal_found CONT
    kill_after 40 find_ranks
  fi
}

signal_ranks() {
  ! find_ranks || signal_found "$1"
}

# The daemon first passes the word on and then stops itself. A SIGCONT before that would be lost.
suspend_owner() {
  kill -s PWR "$owner"
  left=200
  while [ "$left" -gt 0 ] && grep -sqE '\) [RSD] [^)]*$' "/proc/$owner/stat"; do
    left=$((left - 1))
    sleep 0.05
  done
}

# Descriptor 3 ends with whoever started the daemon, which a frozen daemon would not notice.
if [ -n "$host" ]; then
  (
    while read -r order; do
      case $order in
        suspend) suspend_owner ;;
        resume) kill -s CONT "$owner" ;;
      esac
    done
    kill -s TERM "$owner"
    kill -s CONT "$owner"
    sleep 6
    kill -s KILL "$owner"
  ) <&3 >/dev/null &
fi

while read -r order session; do
  case $order in
    marked) marked=yes ;;
    forget)
      starters="$starters|"
      starters="${starters%%"|$session|"*}|${starters#*"|$session|"}"
      starters=${starters%|}
      ;;
    rank) ranks="$ranks|$session" marked=yes ;;
    starter) starters="$starters|$session" ;;
    stop)
      stop_ranks
      touch "$folder/stopped"
      ;;
    suspend)
      signal_ranks STOP
      # Again, for what was forked meanwhile.
      signal_ranks STOP
      ;;
    resume) signal_ranks CONT ;;
  esac
done

if [ -n "$host" ]; then
  kill -s KILL $!
  echo "@espalier ended $host"
fi
stop_ranks
if [ -n "$host" ] && [ -f "$folder/trace" ]; then
  # In short lines, which srun passes on whole.
  base64 -w 600 "$folder/trace" | sed "s|^|@espalier trace $host |"
fi
rm -rf "$folder"
# The starters have lost their input, and end when their daemons have.
kill_after 120 find_starters
# A rank may have written there meanwhile.
[ ! -e "$folder" ] || rm -rf "$folder"
[ -z "$host" ] || echo "@espalier gone $host"
kill -s KILL -- "-$$"
