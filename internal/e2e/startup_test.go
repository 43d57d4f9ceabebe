package e2e

import "testing"

// BenchmarkStartUp times the built program from its start to its exit.
func BenchmarkStartUp(b *testing.B) {
	w := newWorld(b)
	for b.Loop() {
		w.run(0, "--version")
	}
}
