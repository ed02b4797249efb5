// Sticker is a small image pipeline with planted bugs. By default it tests
// itself and prints the log; with --stdin it makes stickers for `mtcause run`.
package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/mtcause/mtcause/examples/sticker/internal/pipeline"
	"github.com/mtcause/mtcause/logs"
)

func main() {
	suite := pipeline.Shipped
	flag.IntVar(&suite.Cases, "cases", suite.Cases, "number of cases")
	flag.Uint64Var(&suite.Seed, "seed", suite.Seed, "seed of the photos and of the choice of stages")
	flag.Float64Var(&suite.Dark, "dark", suite.Dark, "share of dark photos, from 0 to 1")
	flag.Func("fix", "mend the planted bug in `stage`: detect, segment, style or glasses (repeatable)", suite.Fixed.Mend)
	stdin := flag.Bool("stdin", false, "read requests as JSON from stdin, and print a sticker for each")
	flag.Parse()

	var err error
	switch {
	case flag.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q: the log goes to stdout", flag.Arg(0))
	case *stdin:
		err = serve(os.Stdin, os.Stdout, suite.Fixed)
	default:
		err = writeLog(os.Stdout, suite)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "sticker:", err)
		os.Exit(2)
	}
}

func writeLog(w io.Writer, suite pipeline.Suite) error {
	if suite.Cases < 1 || !(suite.Dark >= 0 && suite.Dark <= 1) {
		return errors.New("--cases must be at least 1, and --dark between 0 and 1")
	}
	buffered := bufio.NewWriter(w)
	if err := suite.Run(logs.NewWriter(buffered).Write); err != nil {
		return err
	}
	return buffered.Flush()
}
