package logs

import (
	"fmt"
	"strings"
	"testing"
)

var plainOptions = Options{Invariants: []string{"result"}, Factors: []string{"gain"}}

// savedTables are one table as different programs and people save it.
var savedTables = map[string]string{
	"clean":        "gain,blur,model,result\n0.5,1,a,pass\n1200,0,b,pass\n,1,b,fail\n",
	"Excel":        "\ufeffgain,blur,model,result\r\n0.5,TRUE,a,PASS\r\n\"1,200\",FALSE,b,PASS\r\n,TRUE,b,FAIL\r\n,,,\r\n",
	"German Excel": "sep=;\ngain;blur;model;result\n0,5;1;a;pass\n1.200;0;b;pass\n;1;b;fail\n",
	"Macintosh":    "gain,blur,model,result\r0.5,1,a,pass\r1200,0,b,pass\r,1,b,fail",
	"tabs":         "gain\tblur\tmodel\tresult\n0.5\t1\ta\tpass\n1200\t0\tb\tpass\n\t1\tb\tfail\n",
	"title":        "Nightly \"run\", March\n\nBy:,CI,,\ngain,blur,model,result\n0.5,1,a,pass\n\n1200,0,b,pass\n,1,b,fail\n",
	"pandas":       ",gain,blur,model,result\n0,0.5,1.0,a,True\n1,1200.0,0.0,b,True\n2,,1.0,b,False\n",
	"R":            "\"\",\"gain\",\"blur\",\"model\",\"result\"\n\"1\",0.5,TRUE,\"a\",1\n\"2\",1.2e+03,FALSE,\"b\",1\n\"3\",NA,TRUE,\"b\",0\n",
	"R row names":  "gain\tblur\tmodel\tresult\n1\t0.5\t1\ta\tpass\n2\t1200\t0\tb\tpass\n3\tNA\t1\tb\tfail\n",
	"R, sorted":    "gain\tblur\tmodel\tresult\n7\t0.5\t1\ta\tpass\n2\t1200\t0\tb\tpass\n3\tNA\t1\tb\tfail\n",
	"ticks":        "gain,blur,model,result\n0.5,x,a,pass\n1200,,b,pass\n,X,b,fail\n",
	"typed":        "gain, blur, model, result,\n0.5, yes, \"a\", pass,\n1 200, no , b, pass\n , yes, b, fail,\n",
	"joined":       "gain,blur,model,result\n0.5,1,a,pass\n\ufeffgain,blur,model,result\n1200,0,b,pass\n,1,b,fail\n",
}

func TestSavedTables(t *testing.T) {
	for name, log := range savedTables {
		reading{name: name, log: log, opts: plainOptions,
			want: "c blur: ok skipped ok\nf gain#: 0.5 1200 -\nc model: a b b\ni result: held held violated"}.check(t)
	}
}

var tableReadings = []reading{
	{name: "prefixes", log: lines("Case,count,input,time,Factors.f,components.c,invariants.r.degree", "a,2,i,17,x,,0.5", "b,1,i,18,y,0,"),
		want: "c c: - skipped\nf f: x y\ni r: violated(0.5) -\nf time#: 17 18", warnings: "no-verdict"},
	{name: "verdicts beside degrees", log: lines("invariants.r,invariants.r.degree", "fail,", ",0"), want: "i r: violated held(0)"},
	{name: "blanks among several values", log: lines("components.a,components.b,components.c", "1,1,v1", "0,NA,", ",,v2"),
		want: "c a: ok skipped -\nc b: ok - skipped\nc c: v1 - v2"},
	{name: "zeros before a two", log: lines("components.a,components.b,components.c", "0,0,0", "0,0,0", "0,0,0", "0,0,0", "2,0,1", "0,0,"),
		want: "c a: 0 0 0 0 2 0\nc b: skipped skipped skipped skipped skipped skipped\nc c: skipped skipped skipped skipped ok -"},
	{name: "ticked verdicts", opts: Options{Violated: []string{"x"}}, log: lines("components.a,invariants.r", "1,x", "0,"), want: "c a: ok skipped\ni r: violated held"},
	{name: "a stated decimal mark", opts: Options{Decimal: ','}, log: lines("factors.a\tfactors.b", "1,234\t1.234"), want: "f a#: 1.234\nf b#: 1234"},
	{name: "a flag overrides a reserved name", opts: Options{Factors: []string{"count"}, Components: []string{"input"}}, log: lines("count,input", "0,json"),
		want: "f count#: 0\nc input: json"},
	{name: "cut in a row", log: "components.a,invariants.r\n1,pass\n0", want: "c a: ok\ni r: held", warnings: "cut-off"},
	{name: "cut in a verdict", log: "components.a,invariants.r\n1,pass\n0,fa", want: "c a: ok\ni r: held", warnings: "cut-off"},
	{name: "cut in quotes", log: "components.a,invariants.r\n1,pass\n0,\"fail", want: "c a: ok\ni r: held", warnings: "cut-off"},
	{name: "totals", log: lines("case,components.a,invariants.r", "t,1,pass", "Total,1,"), want: "c a: ok\ni r: held", warnings: "total-row"},
	{name: "summed verdicts", log: lines("components.op,components.a,invariants.r", "sum,1,1", "max,0,1.0", "Total,1,2"),
		want: "c a: ok skipped\nc op: sum max\ni r: held held", warnings: "total-row"},
	{name: "the sizes of groups", log: lines("a,n,invariants.r", "1,40,pass", "1,1,pass"), want: "c a: ok ok\nc n: 40 1\ni r: held held", warnings: "count-column"},
	{name: "versions", log: lines("factors.python,factors.padded,factors.plain", "3.9,0.50,0.5", "3.10,0.25,0.25"),
		want: "f padded#: 0.5 0.25\nf plain#: 0.5 0.25\nf python#: 3.9 3.1", warnings: "version-as-number"},
	{name: "good news beside bad", opts: Options{Invariants: []string{"*"}, Violated: []string{"1"}}, log: lines("failed,ok", "1,0"),
		want: "i failed: violated\ni ok: held", warnings: "reversed-verdict"},
	{name: "event rows with more columns", opts: Options{Factors: []string{"os"}}, log: lines("Case,Component,Invariant,Verdict,took,os", "x,a,,,3,mac", "x,,r,fail,,"),
		want: "c a: ok\nf os: mac\ni r: violated", warnings: "unknown-keys"},
	{name: "a copy of the verdict", log: lines("a,message,invariants.r", "1,,pass", "0,boom,fail", "1,bang,fail"),
		want: "c a: ok skipped ok\nc message: - boom bang\ni r: held violated violated", warnings: "equals-verdict"},
	{name: "no prefix", log: lines("components.a,note", "1,fine"), want: "c a: ok\nc note: fine", warnings: "no-prefix"},
	{name: "event rows", log: lines("case,component,status,invariant,verdict,factors.w", "x,a,failed,,,2", "y,b,,,,", "x,,,r,fail,", "y,,,r,,"),
		want: "c a: failed skipped\nc b: skipped ok\ni r: violated -\nf w#: 2 -"},
	{name: "offsets", log: lines("time,a", "1970-01-01 01:00:07+0100,1", "1970-01-01 01:00:08+01:00,1"), want: "c a: ok ok\nf time#: 7 8"},
	{name: "a duration", log: lines("time,a", "0.25,1"), want: "c a: ok\nf time#: 0.25", warnings: "time-is-duration"},
	{name: "a word among numbers", log: lines("factors.w", "1", "2", "3", "unknown"), want: "f w: 1 2 3 unknown", warnings: "mixed-factor"},
}

func TestReadTables(t *testing.T) {
	for _, r := range tableReadings {
		r.check(t)
	}
}

func TestLeftOutColumns(t *testing.T) {
	for _, prefix := range []string{"", "components."} {
		log := strings.ReplaceAll("@name,@when,@took,@size,@threads,@model\n", "@", prefix)
		for i := range 60 {
			log += fmt.Sprintf("test%d,2026-03-%02d 10:00,%d.5,%d,%d,v%d\n", i, i%2+1, i, i/2, 1<<(i%4), i%12)
		}
		table := mustRead(t, log, Options{})
		want, warnings := "[model threads]", "left-out left-out left-out"
		if prefix != "" {
			want, warnings = "[model name size threads took when]", ""
		}
		if got := fmt.Sprint(table.Names()); got != want || codesOf(table) != warnings {
			t.Errorf("prefix %q: %s, %v", prefix, got, table.Warnings())
		}
		if kept := mustRead(t, log, Options{Components: []string{"size"}}); kept.Column("size") == nil {
			t.Error("--component did not keep the column")
		}
	}
}
