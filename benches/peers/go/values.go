package main

import "context"

// Each key is an empty struct of its own type, which is the quickest kind to store and to compare.
type key[_ any] struct{}

type absent struct{}

var keys = [50]any{
	key[[0]byte]{}, key[[1]byte]{}, key[[2]byte]{}, key[[3]byte]{}, key[[4]byte]{},
	key[[5]byte]{}, key[[6]byte]{}, key[[7]byte]{}, key[[8]byte]{}, key[[9]byte]{},
	key[[10]byte]{}, key[[11]byte]{}, key[[12]byte]{}, key[[13]byte]{}, key[[14]byte]{},
	key[[15]byte]{}, key[[16]byte]{}, key[[17]byte]{}, key[[18]byte]{}, key[[19]byte]{},
	key[[20]byte]{}, key[[21]byte]{}, key[[22]byte]{}, key[[23]byte]{}, key[[24]byte]{},
	key[[25]byte]{}, key[[26]byte]{}, key[[27]byte]{}, key[[28]byte]{}, key[[29]byte]{},
	key[[30]byte]{}, key[[31]byte]{}, key[[32]byte]{}, key[[33]byte]{}, key[[34]byte]{},
	key[[35]byte]{}, key[[36]byte]{}, key[[37]byte]{}, key[[38]byte]{}, key[[39]byte]{},
	key[[40]byte]{}, key[[41]byte]{}, key[[42]byte]{}, key[[43]byte]{}, key[[44]byte]{},
	key[[45]byte]{}, key[[46]byte]{}, key[[47]byte]{}, key[[48]byte]{}, key[[49]byte]{},
}

// A value is a pointer to one of these, so that storing it allocates nothing but the link.
var numbers = func() (all [len(keys)]uint64) {
	for i := range all {
		all[i] = uint64(i)
	}
	return
}()

// withValues adds from 1 to 50 values. The oldest has keys[0].
func withValues(ctx context.Context, count int) context.Context {
	for i := range count {
		ctx = context.WithValue(ctx, keys[i], &numbers[i])
	}
	return ctx
}

func holds(ctx context.Context, i int) bool {
	return *ctx.Value(keys[i]).(*uint64) == uint64(i)
}
