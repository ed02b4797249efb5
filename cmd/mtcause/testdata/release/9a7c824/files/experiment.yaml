# Every key, generator, transformation and check; loop.yaml has inputs.file.
version: 1
build: [shop, build, "{tmp}/built"]
command: [shop, sell, "{tmp}/built"]
timeout: 2m
cases: 12
seed: 7
components:
  coupon: [false, true]
  gift: {false: 5, true: 1}
  stock: ok
  tax: [v1, v2]
factors:
  region: [eu, us]
  discount: [0, 2.5]
after: {stock: tax}
constraints: ['!(components.gift && components.coupon)']
inputs:
  generate:
    fields:
      prices: {list: {of: {integer: [1, 50]}, size: [2, 5]}}
      codes: {set: {of: {choice: [a, b, c]}, size: 2}}
      weight: {number: [0, 1]}
      age: {normal: [40, 5]}
      currency: {value: EUR}
      visits: {series: {size: 2, start: 10, trend: [-1, 1], season: 5, period: 12, walk: 0.1, noise: 0.5}}
  spread: 2
  factors:
    items: len(input.prices)
filter: source.output.total > 25
relations:
  order:
    follow_up: {do: permute, field: prices}
    check: {is: close, value: output.total, absolute: 0.5, relative: 0.001}
  more:
    when: len(input.prices) < 5
    follow_up: {do: add, field: prices, count: [1, 2], of: {integer: [1, 20]}}
    check: {is: increasing, value: output.total}
  fewer:
    follow_up: {do: remove, field: prices, count: 1}
    check: {is: subset, value: output.prices}
  reversed:
    follow_up: {do: command, field: prices, command: [shop, reverse]}
    check: {is: equal, value: output.total}
  doubled:
    follow_ups:
      - {do: scale, field: prices, by: 2}
      - [{do: set, field: currency, to: USD}, {do: shift, field: age, by: [1, 2]}, {do: noise, field: weight, by: 0.1}]
    check: {expression: 'follow_ups[0].output.total - 2 * follow_ups[1].output.total'}
  renamed:
    follow_up: [{do: set, field: currency, of: {choice: [GBP, CHF]}}, {do: set, field: age, expression: 'input.age + 1'}]
    check: {is: superset, value: output.prices}
  cheap:
    check: {command: [shop, judge]}
  broken:
    check: {expression: 'factors.region == "eu" || output.missing > 0'}
  waits:
    follow_up: {do: repeat}
    repeats: 2
    check: {test: not_worse, value: output.waits, better: lower, margin: 1, level: 0.05}
  waits_shifted:
    follow_up: {do: repeat}
    check: {test: shifted, value: output.waits, by: 3, paired: true}
  grades:
    follow_up: {do: repeat}
    check: {test: same, value: output.grades, scale: ordinal, order: [poor, fair, good]}
