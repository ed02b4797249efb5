#!/bin/sh
# Adds up the prices on stdin, in cents.
# Usage: total.sh TAX [--coupon] [--gift] [--shipping] [--stream]
tax=$1
shift
options=" $* "

has() {
	case $options in
	*" $1 "*) return 0 ;;
	*) return 1 ;;
	esac
}

# The dearest item comes first, unless the prices are streamed.
if has --stream; then
	prices=$(cat)
else
	prices=$(sort -rn)
fi

total=0
for price in $prices; do
	# The coupon is meant for the dearest item. With --stream it goes to the first.
	if has --coupon && [ "$total" = 0 ]; then
		price=$((price * 9 / 10))
	fi
	total=$((total + price))
done

if has --gift; then
	total=$((total + 200))
fi
if has --shipping; then
	total=$((total + 500))
fi
echo $((total * (100 + tax) / 100))
