package main

import (
	"context"
	"runtime"
	"time"
	"unsafe"
)

// Bytes for each live timeout. ../weigh_peers.rs has the twins.
var weights = map[string]workload{
	"live_timeout":      func(n int) cost { return heapFor(n, false, handles) },
	"live_timeout_heap": func(n int) cost { return heapFor(n, false, 0) },
	// Without the goroutine that waits, as the Rust side is without its task.
	"awaited_timeout": func(n int) cost { return heapFor(n, true, handles) },
}

const handles = float64(unsafe.Sizeof(node{}))

func liveHeap() float64 {
	runtime.GC()
	return float64(memory().HeapAlloc)
}

func heapFor(n int, awaited bool, extraEach float64) cost {
	parent, alive := root(), make([]node, n)
	before := liveHeap()
	for i := range alive {
		ctx, cancel := context.WithTimeout(parent.ctx, time.Hour)
		if awaited {
			ctx.Done()
		}
		alive[i] = node{ctx, cancel}
	}
	after := liveHeap()
	// Left alive, so that the timers of a warm-up are not freed during the measurement.
	kept = append(kept, alive)
	return cost{after - before + extraEach*float64(n), n}
}

var kept [][]node
