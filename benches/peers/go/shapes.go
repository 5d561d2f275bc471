package main

import (
	"context"
	"time"
)

// ../shapes.rs has the twins.
var shapes = map[string]workload{
	"check_deadline":        checkDeadline,
	"check_deep_1000":       func(n int) cost { return check(1000, n) },
	"check_amid_cancels_20": checkAmidCancels,
	"mixed_build_3":         sized(mixedBuild, 3),
	"mixed_build_50":        sized(mixedBuild, 50),
	"mixed_lookup_3":        sized(mixedLookup, 3),
	"mixed_lookup_50":       sized(mixedLookup, 50),
	"big_value_256":         bigValue[[256]byte],
	"big_value_16k":         bigValue[[16384]byte],
	"fork_5":                sized(fork, 5),
	"fork_50":               sized(fork, 50),
	"merge_2":               sized(merge, 2),
	"merge_100":             sized(merge, 100),
	"fresh_chain_50":        func(n int) cost { return freshChain(1, false, n) },
	"first_lookup_50":       func(n int) cost { return freshChain(1, true, n) },
	"fresh_chain_1000":      func(n int) cost { return freshChain(20, false, n) },
	"first_lookup_1000":     func(n int) cost { return freshChain(20, true, n) },
	"shared_check_2":        sized(sharedCheck, 2),
	"shared_check_16":       sized(sharedCheck, 16),
	"shared_lookup_2":       sized(sharedLookup, 2),
	"shared_lookup_16":      sized(sharedLookup, 16),
	"shared_derive_16":      sized(deriveCancelOn, 16),
	"awaited_deep_3":        sized(awaitedDeep, 3),
	"awaited_deep_100":      sized(awaitedDeep, 100),
	"fanout_life_10":        sized(fanoutLife, 10),
	"fanout_life_10k":       sized(fanoutLife, crowd),
}

func sized(shape func(size, n int) cost, size int) workload {
	return func(n int) cost { return shape(size, n) }
}

func checkDeadline(n int) cost {
	ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
	defer cancel()
	return timed(n, func() { checkLive(ctx, n) })
}

func checkAmidCancels(n int) cost {
	chain := nested(20)
	return timed(n, func() {
		for range n {
			childOf(chain[0].ctx).cancel()
			must(chain[20].ctx.Err() == nil)
		}
	})
}

// mixed makes a level for each of cancels: a value and then a timeout, shorter than the last.
func mixed(ctx context.Context, cancels []context.CancelFunc) context.Context {
	for level := range cancels {
		i := min(level, 1)
		ctx = context.WithValue(ctx, keys[i], &numbers[i])
		ctx, cancels[level] = context.WithTimeout(ctx, time.Hour-time.Duration(level+1)*time.Second)
	}
	return ctx
}

func mixedBuild(levels, n int) cost {
	parent, cancels := root(), make([]context.CancelFunc, levels)
	return timed(n, func() {
		for range n {
			ctx := mixed(parent.ctx, cancels)
			must(holds(ctx, 0) && ctx.Err() == nil)
			for level := levels - 1; level >= 0; level-- {
				cancels[level]()
			}
		}
	})
}

func mixedLookup(levels, n int) cost {
	ctx := mixed(context.Background(), make([]context.CancelFunc, levels))
	return timed(n, func() { readOldest(ctx, n) })
}

func bigValue[Bytes [256]byte | [16384]byte](n int) cost {
	original := new(Bytes)
	(*original)[255] = 7
	return timed(n, func() {
		for range n {
			value := *original
			ctx := context.WithValue(context.Background(), keys[0], &value)
			must((*ctx.Value(keys[0]).(*Bytes))[255] == 7)
		}
	})
}

func fork(depth, n int) cost {
	trunk := []context.Context{withValues(context.Background(), 1)}
	for level := 1; level < depth; level++ {
		trunk = append(trunk, context.WithValue(trunk[level-1], keys[1], &numbers[1]))
	}
	return timed(n*depth, func() {
		for range n {
			for _, ctx := range trunk {
				must(holds(context.WithValue(ctx, keys[2], &numbers[2]), 0))
			}
		}
	})
}

// Go has no merge. A child of one parent that AfterFunc ties to the others stands in for it, though it
// has neither their values nor their deadlines.
func merge(parents, n int) cost {
	lasting, stops := make([]node, parents-1), make([]func() bool, parents-1)
	for i := range lasting {
		lasting[i] = root()
	}
	return timed(n, func() {
		for range n {
			first := root()
			merged := childOf(first.ctx)
			for i, other := range lasting {
				stops[i] = context.AfterFunc(other.ctx, merged.cancel)
			}
			must(merged.ctx.Err() == nil)
			first.cancel()
			must(merged.ctx.Err() != nil)
			for _, stop := range stops {
				stop()
			}
		}
	})
}

func freshChain(fifties int, lookUp bool, n int) cost {
	return timed(n, func() {
		for range n {
			ctx := context.Background()
			for range fifties {
				ctx = withValues(ctx, 50)
			}
			must(!lookUp || ctx.Value(absent{}) == nil)
		}
	})
}

func sharedCheck(goroutines, n int) cost {
	leaf := nested(3)[3]
	return timedOn(goroutines, n, func() { checkLive(leaf.ctx, n) })
}

func sharedLookup(goroutines, n int) cost {
	ctx := withValues(context.Background(), 20)
	return timedOn(goroutines, n, func() { readOldest(ctx, n) })
}

func awaitedDeep(levels, n int) cost {
	defer oneThread()()
	return timed(n, func() {
		for range n {
			chain := nested(levels)
			pendingOnce(chain[levels].ctx)
			for level := levels; level >= 0; level-- {
				chain[level].cancel()
			}
		}
	})
}

func fanoutLife(count, n int) cost {
	children := make([]node, count)
	return timed(n*count, func() {
		for range n {
			parent := root()
			for i := range children {
				children[i] = childOf(parent.ctx)
			}
			parent.cancel()
			for _, child := range children {
				must(child.ctx.Err() != nil)
			}
		}
	})
}
