package evidence

// RankPooled is RankOverall for a suite, whose tests were analysed one by one and also in
// pools. One violation of a pool is worth so many of the tests'.
//
// A component is a suspect if either way shows that, each at half the level. It is cleared
// only if neither leaves it in doubt, since opposite effects on two tests cancel in a pool.
// Each way misses what only the other can see, so the larger estimate stands.
func RankPooled(names []string, tests, pools []Part, worth float64) []Overall {
	const ways = 2
	totals, violations := addUp(names, tests, ways)
	pooledTotals, _ := addUp(names, pools, ways)
	for _, name := range names {
		t, pooled := totals[name], pooledTotals[name]
		alone, together := t.grounds.status(), pooled.grounds.status()
		t.place.logBayesFactor += pooled.place.logBayesFactor
		if gained := pooled.overall.Violations * worth; gained > t.overall.Violations {
			t.overall.Violations = min(gained, violations)
			t.overall.Baseline, t.protective = pooled.overall.Baseline, pooled.protective
			t.acts, t.place.enables = pooled.acts, pooled.place.enables
		}
		if alone != Suspect && together == Suspect || alone == Unassessable || alone == Cleared && together == Unclear {
			t.grounds = pooled.grounds
			if t.overall.Baseline == nil {
				t.overall.Baseline = pooled.overall.Baseline
			}
		}
	}
	return rankTotals(names, totals, violations)
}
