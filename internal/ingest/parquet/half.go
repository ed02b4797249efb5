package parquet

import (
	"encoding/binary"
	"math"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// readHalves makes numbers of the FLOAT16 columns, which the library gives as plain bytes.
func readHalves(members []*member, schema []format.SchemaElement) {
	stored := slices.DeleteFunc(slices.Clone(schema[1:]), func(e format.SchemaElement) bool { return !e.Type.Valid })
	for _, m := range members {
		for _, l := range m.leaves {
			if _, is := stored[l.index].LogicalType.Value.(*format.Float16Type); is {
				l.write = appendHalf
			}
		}
	}
}

// appendHalf reads IEEE 754's binary16: a sign, 5 bits of exponent and 10 of fraction.
func appendHalf(text []byte, v pq.Value) []byte {
	bits := binary.LittleEndian.Uint16(v.ByteArray())
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	var x float64
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent < 31:
		x = math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		x = math.Inf(1)
	default:
		x = math.NaN()
	}
	if bits>>15 == 1 {
		x = -x
	}
	return appendFloat(text, x, 64)
}
