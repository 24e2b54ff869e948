#!/bin/sh
# Ends what its owner has started, however the owner itself ends. Warden.java says how it is called.
owner=$1 folder=$2 host=$3
ranks=none starters=none
trap '' HUP INT TERM PIPE

# Sessions and not process groups, because shells and tools such as timeout make groups of their own.
alive() { # SESSION|SESSION...
  [ "$1" != none ] || return
  found=$(grep -shE "\) [^ZX] [0-9]+ [0-9]+ ($1) [^)]*\$" /proc/[0-9]*/stat | cut -d ' ' -f 1)
  [ -n "$found" ]
}

signal_found() {
  # shellcheck disable=SC2086 # One word for each process.
  kill -s "$1" $found
}

kill_after() { # TWENTIETHS-OF-A-SECOND SESSIONS
  left=$1
  while [ "$left" -gt -20 ] && alive "$2"; do
    [ "$left" -gt 0 ] || signal_found KILL
    left=$((left - 1))
    sleep 0.05
  done
}

stop_ranks() {
  if alive "$ranks"; then
    signal_found TERM
    signal_found CONT
    kill_after 40 "$ranks"
  fi
}

# Descriptor 3 ends with whoever started the daemon, which a frozen daemon would not notice.
if [ -n "$host" ]; then
  (
    while read -r _; do :; done
    kill -s TERM "$owner"
    kill -s CONT "$owner"
    sleep 6
    kill -s KILL "$owner"
  ) <&3 >/dev/null &
fi

while read -r order session; do
  case $order in
    rank) ranks="$ranks|$session" ;;
    starter) starters="$starters|$session" ;;
    stop) stop_ranks ;;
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
kill_after 120 "$starters"
[ -z "$host" ] || echo "@espalier gone $host"
kill -s KILL 0
