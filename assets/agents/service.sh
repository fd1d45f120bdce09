#!/bin/sh
# Asks Lockstep, which is outside the sandbox, about a service. $desk is set before this text's first command.
: "${desk:?}"

case "$#:${1-}" in
  1:list | 2:restart | 2:log) ;;
  *) echo "usage: lockstep-service list | restart NAME | log NAME" >&2; exit 2 ;;
esac

answer=$desk/answer-$$
rm -f "$answer"
printf '%s %s %s\n' $$ "$1" "${2-}" 1<>"$desk/requests"
until [ -e "$answer" ]; do
  kill -0 "$(cat "$desk/pid")" 2>/dev/null || { echo "lockstep-service: its helper process was killed" >&2; exit 3; }
  sleep 0.1 2>/dev/null || sleep 1
done
{ read -r status; cat; } <"$answer"
rm -f "$answer"
exit "$status"
