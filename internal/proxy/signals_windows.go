package proxy

import (
	"os"
	"syscall"
)

// The console sends these to the server itself. Catching them lets the proxy wait for its exit status.
var forwarded = []os.Signal{syscall.SIGINT, syscall.SIGTERM}
