package builtin

import "testing"

// Every process that runs a query pays for this once.
func BenchmarkNewRegistry(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		newRegistry()
	}
}
