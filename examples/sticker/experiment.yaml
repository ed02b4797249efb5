version: 1
build: [go, build, -buildvcs=false, -o, "{tmp}/", .]
command: ["{tmp}/sticker", --stdin]
worker: true
cases: 1000

components:
  detect: ok    # these two always run, and the program says when they fail
  segment: ok
  denoise: [false, true]
  style: [false, true]
  cartoon: [false, true]
  glasses: [false, true]

# Without this, a log cannot tell that segment fails because detect did.
after:
  segment: detect

factors:
  lighting: {bright: 0.7, dark: 0.3}

inputs:
  generate:
    fields:
      scene: {integer: [1, 1000000000]}
      brush: {integer: [2, 6]}
      gain: {value: 100}
      mirrored: {value: false}

# The output is the sticker, as rows of grey levels.
relations:
  mirror:
    follow_up: {do: set, field: mirrored, to: true}
    check:
      expression: 'follow_up.output == map(source.output, reverse(#))'
  brightness:
    follow_up: {do: scale, field: gain, by: 1.5}
    check: {is: close, value: mean(flatten(output)), relative: 0.1}
