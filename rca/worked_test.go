package rca_test

import (
	"testing"

	"github.com/mtcause/mtcause/internal/simulate"
	"github.com/mtcause/mtcause/logs"
	"github.com/mtcause/mtcause/rca"
)

// These tests fit logs that hold a system's exact frequencies. The same four
// systems are solved as exact networks in internal/engine/repair/game.

func exactSystem() *simulate.System { return simulate.New(0, 1_000_000) }

func named(s *simulate.System, name string, mix simulate.Mix) *simulate.Part {
	p := s.Component(mix)
	p.Name = name
	return p
}

func analyzeExact(t *testing.T, s *simulate.System) outcome {
	t.Helper()
	return analyze(t, tabulate(t, s.Expected()), rca.Options{Graph: s.Graph()})
}

func (o outcome) wantFigures(name string, influence, fixAlone float64) {
	o.t.Helper()
	o.wantInfluence(name, influence)
	o.near("fix alone of "+name, o.component(name).FixAlone, fixAlone, 0.002)
}

func (o outcome) wantRates(rate, background float64) {
	o.t.Helper()
	o.near("the model's rate", &o.ModelRate, rate, 0.002)
	o.near("the background", &o.Background, background, 0.002)
}

func styleAndPair() *simulate.System {
	s := exactSystem()
	s.Violates(0.4, named(s, "style", simulate.On(0.5)).Ran())
	s.Violates(0.8, named(s, "cartoon", simulate.On(0.5)).Ran(), named(s, "glasses", simulate.On(0.5)).Ran())
	return s
}

func TestLoneFaultBesideAPair(t *testing.T) {
	o := analyzeExact(t, styleAndPair())
	o.wantRates(0.36, 0)
	o.wantFigures("style", 0.186667, 0.16)
	o.wantFigures("cartoon", 0.086667, 0.16)
	o.wantFigures("glasses", 0.086667, 0.16)
	o.wantConditions("cartoon is ok and glasses is ok", "style is ok")
	if c, g := o.component("cartoon"), o.component("glasses"); c.Rank != 2 || g.Rank != 2 || c.BlamedFor != "running with glasses" {
		t.Errorf("cartoon is %d, for %q, and glasses %d", c.Rank, c.BlamedFor, g.Rank)
	}
	// The pair's second half has nothing left to remove.
	if len(o.FixOrder) != 3 || o.FixOrder[0].Component != "style" {
		t.Fatalf("the fix order is %v", o.FixOrder)
	}
	for i, left := range []float64{0.2, 0, 0} {
		o.near("the rate left", &o.FixOrder[i].Left, left, 0.002)
	}
}

func TestInnocentOnDarkInputs(t *testing.T) {
	s := exactSystem()
	dark := s.Factor("lighting", simulate.Even("bright", "dark")).Is("dark")
	named(s, "denoise", simulate.On(0.1)).Where(dark, simulate.On(0.9))
	s.Violates(0.5, dark)
	s.Violates(0.2, named(s, "style", simulate.On(0.5)).Ran())
	o := analyzeExact(t, s)
	o.wantRates(0.325, 0.25)
	o.wantFigures("style", 0.075, 0.075)
	o.wantFigures("denoise", 0, 0)
	o.wantStatus("denoise", rca.Cleared)
	o.wantWarning("mostly-background", "77%")

	denoise := o.component("denoise")
	o.near("the raw difference", &denoise.Difference.Raw, 0.36, 0.002)
	o.near("the adjusted difference", denoise.Difference.Adjusted, 0, 0.002)
	if set, by := denoise.AdjustmentSet, denoise.Difference.Confounder; len(set) != 1 || set[0] != "lighting" || by == nil || *by != "lighting" {
		t.Errorf("denoise has the adjustment set %v and the confounder %v", set, by)
	}
	if len(o.Factors) != 1 || o.Factors[0].Best.String() != "bright" {
		t.Fatalf("the factors are %v", o.Factors)
	}
	o.near("the effect of lighting", &o.Factors[0].Effect, 0.225, 0.002)
}

func detectAndSegment() *simulate.System {
	s := exactSystem()
	detect := named(s, "detect", simulate.Even(logs.OK)).Fails(0.2)
	s.Violates(1, named(s, "segment", simulate.Even(logs.OK)).Fails(0.05).Inherits(detect, 0.9).Failed())
	s.Wired = true
	return s
}

func TestInheritedFailure(t *testing.T) {
	o := analyzeExact(t, detectAndSegment())
	o.wantRates(0.221, 0)
	o.wantFigures("detect", 0.1755, 0.171)
	o.wantFigures("segment", 0.0455, 0.041)
	o.wantSuspects("detect", "segment")
}

func TestBaselinesDiffer(t *testing.T) {
	s := exactSystem()
	s.Violates(0.8, named(s, "scale", simulate.On(0.5)).Is(logs.Skipped), named(s, "pca", simulate.On(0.5)).Ran())
	o := analyzeExact(t, s)
	o.wantRates(0.2, 0)
	o.wantFigures("scale", 0.1, 0.2)
	o.wantFigures("pca", 0.1, 0.2)
	o.wantBaseline("scale", logs.OK)
	o.wantBaseline("pca", logs.Skipped)
}

func TestFactorReachesTheFailuresItCauses(t *testing.T) {
	s := exactSystem()
	dark := s.Factor("lighting", simulate.Even("bright", "dark")).Is("dark")
	s.Violates(1, named(s, "detect", simulate.Even(logs.OK)).Fails(0.4, dark).Failed())
	o := analyzeExact(t, s)
	if when := o.component("detect").FailsWhen; len(when) != 1 || when[0].String() != "lighting is dark" || len(o.Factors) != 1 {
		t.Fatalf("detect fails when %v; the factors are %v", when, o.Factors)
	}
	o.near("the effect of lighting", &o.Factors[0].Effect, 0.2, 0.002)
}
