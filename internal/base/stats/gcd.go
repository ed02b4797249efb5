package stats

// GCD returns the greatest common divisor of some counts, and 0 if all of them are.
func GCD(counts ...int64) (divisor int64) {
	for _, n := range counts {
		for n != 0 {
			divisor, n = n, divisor%n
		}
	}
	return divisor
}
