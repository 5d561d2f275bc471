// Uses every Go name in the book's table of names.
package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

func main() {
	cancelling()
	deadlines()
	causes()
	values()
	callbacks()
	groups()
}

func cancelling() {
	parent, cancel := context.WithCancel(context.Background())
	child, cancelChild := context.WithCancel(parent)
	cancelChild()
	<-child.Done()
	fmt.Println("child:", child.Err(), "| parent:", parent.Err())
	cancel()
	fmt.Println("TODO:", context.TODO().Err())
}

func deadlines() {
	parent, cancel := context.WithDeadline(context.Background(), time.Now().Add(time.Hour))
	defer cancel()
	child, cancel := context.WithTimeout(parent, 3*time.Hour)
	defer cancel()
	deadline, _ := child.Deadline()
	fmt.Println("the child's budget is an hour at most:", time.Until(deadline) <= time.Hour)

	brief, cancel := context.WithTimeout(parent, time.Millisecond)
	defer cancel()
	select {
	case <-brief.Done():
		fmt.Println("select:", brief.Err())
	case <-time.After(time.Hour):
	}
}

func causes() {
	root, slow := context.Background(), errors.New("too slow")
	ctx, cancelWith := context.WithCancelCause(root)
	cancelWith(errors.New("the client left"))
	fmt.Println("cause:", context.Cause(ctx))
	fmt.Println("the cause is Canceled:", errors.Is(context.Cause(ctx), context.Canceled))

	wrapped := fmt.Errorf("loading: %w", ctx.Err())
	fmt.Println("wrapped is Canceled:", errors.Is(wrapped, context.Canceled))

	first, cancel := context.WithTimeoutCause(root, 0, slow)
	defer cancel()
	second, cancel := context.WithDeadlineCause(root, time.Now(), slow)
	defer cancel()
	fmt.Println("deadline causes:", context.Cause(first), "|", context.Cause(second))
	fmt.Println("the error is still DeadlineExceeded:", first.Err() == context.DeadlineExceeded)

	plain, cancel := context.WithCancel(root)
	cancel()
	fmt.Println("with no cause given:", context.Cause(plain))
}

func values() {
	type traceKey struct{}
	ctx, cancel := context.WithCancel(context.WithValue(context.Background(), traceKey{}, 7))
	cancel()
	detached := context.WithoutCancel(ctx)
	fmt.Println("detached:", detached.Err(), "| trace", detached.Value(traceKey{}))
}

func callbacks() {
	server, shutDown := context.WithCancelCause(context.Background())
	work, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	stop := context.AfterFunc(server, func() { cancel(context.Cause(server)) })
	shutDown(errors.New("shutting down"))
	<-work.Done()
	fmt.Println("merged:", work.Err(), "| cause:", context.Cause(work), "| stopped in time:", stop())
}

func groups() {
	ctx, cancel := context.WithCancelCause(context.Background())
	var group sync.WaitGroup
	group.Go(func() { <-ctx.Done() })
	group.Go(func() { cancel(errors.New("no such user")) })
	group.Wait()
	fmt.Println("group:", context.Cause(ctx))
}
