// One request ends early, and then the server shuts down.
package main

import (
	"context"
	"errors"
	"fmt"
)

func main() {
	// ANCHOR: shown
	server, stop := context.WithCancelCause(context.Background())
	first, cancelFirst := context.WithCancelCause(server)
	defer cancelFirst(nil) // nil: no special cause
	second, cancelSecond := context.WithCancel(server)
	defer cancelSecond()

	cancelFirst(errors.New("client left"))
	fmt.Println("second is done:", second.Err() != nil)

	stop(errors.New("shutdown"))
	<-second.Done()
	fmt.Println("first:", context.Cause(first))
	fmt.Println("second:", context.Cause(second))
	// ANCHOR_END: shown
}
