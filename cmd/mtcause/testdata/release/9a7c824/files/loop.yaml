command: [shop, sell]
components:
  coupon: [false, true]
  gift: {false: 1, true: 0}
  stock: ok
  tax: [v1, v2]
factors:
  region: [eu, us]
after: {stock: tax}
inputs: {file: carts.jsonl}
relations:
  order:
    follow_up: {do: permute, field: prices}
    check: {is: equal, value: output.total}
