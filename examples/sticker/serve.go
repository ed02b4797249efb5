package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mtcause/mtcause/examples/sticker/internal/pipeline"
)

// request is what `mtcause run` sends for experiment.yaml.
type request struct {
	Input struct {
		Scene    uint64 `json:"scene"`
		Brush    int    `json:"brush"`
		Mirrored bool   `json:"mirrored"`
		// Gain brightens the photo, in percent.
		Gain int `json:"gain"`
	} `json:"input"`
	Components struct{ Denoise, Style, Cartoon, Glasses bool } `json:"components"`
	Factors    struct{ Lighting string }                       `json:"factors"`
}

type reply struct {
	// Output is the sticker, as rows of grey levels.
	Output     [][]int           `json:"output"`
	Components map[string]string `json:"components"`
}

// serve answers each request with one line, as a worker does.
func serve(in io.Reader, out io.Writer, fixed pipeline.Fixes) error {
	for requests := json.NewDecoder(in); requests.More(); {
		var r request
		if err := requests.Decode(&r); err != nil {
			return fmt.Errorf("reading a request from stdin: %w", err)
		}
		if err := answer(r, out, fixed); err != nil {
			return err
		}
	}
	return nil
}

func answer(r request, out io.Writer, fixed pipeline.Fixes) error {
	if r.Input.Gain < 1 || r.Input.Brush < 1 || r.Input.Brush > 48 {
		return errors.New("the input needs a gain above 0 and a brush from 1 to 48")
	}
	photo := pipeline.Photo(r.Input.Scene, r.Factors.Lighting == "dark").Brightened(r.Input.Gain)
	if r.Input.Mirrored {
		photo = photo.Mirrored()
	}
	on := r.Components
	order := pipeline.Order{Denoise: on.Denoise, Style: on.Style, Cartoon: on.Cartoon, Glasses: on.Glasses, Brush: r.Input.Brush}
	sticker := pipeline.Make(photo, order, fixed)
	return json.NewEncoder(out).Encode(reply{
		Output:     sticker.Picture.Grey(),
		Components: map[string]string{"detect": pipeline.Outcome(sticker.Detected), "segment": pipeline.Outcome(sticker.Segmented)},
	})
}
