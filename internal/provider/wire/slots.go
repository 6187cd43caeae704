package wire

import (
	"strconv"
	"strings"
)

// SlotMark returns a mark that the literal text lacks, so that no text can pass for a slot.
func SlotMark(literal string) string {
	mark := "@input"
	for strings.Contains(literal, mark) {
		mark += "_"
	}
	return mark
}

// Slot is what stands in a template's string for the value with this index.
func Slot(mark string, index int) string { return mark + strconv.Itoa(index) + "@" }

// Fill puts a JSON value in each slot. A slot that is a whole string takes the value's type.
func (o *Object) Fill(values []string) []byte {
	if o.Slots == 0 {
		return o.Template
	}
	var pairs []string
	for i, value := range values {
		slot := Slot(o.SlotMark, i)
		inside := strings.TrimSuffix(strings.TrimPrefix(value, `"`), `"`)
		pairs = append(pairs, `"`+slot+`"`, value, slot, inside)
	}
	return []byte(strings.NewReplacer(pairs...).Replace(string(o.Template)))
}
