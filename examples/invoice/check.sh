#!/bin/sh
# Fails if the order of the items changes the total. The arguments go to total.sh.
one=$(printf '%s\n' 1999 350 | sh total.sh "$@")
other=$(printf '%s\n' 350 1999 | sh total.sh "$@")
if [ "$one" != "$other" ]; then
	echo "$one in one order, $other in the other"
	exit 1
fi
