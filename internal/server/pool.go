package server

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"time"
)

const (
	maxIdle = 1024
	// slotTime limits how long one start keeps others waiting. One this slow is waiting, not computing.
	slotTime = 2 * time.Second
)

// starting bounds the starts of all hosts, first come first served. Thirty starts that
// share two cores all finish late; taken in turn, the earliest trials go on at once.
var starting = sync.OnceValue(func() chan struct{} { return make(chan struct{}, runtime.GOMAXPROCS(0)) })

// An instance is a sandbox folder and the server that works in it.
type instance struct {
	dir     string
	view    view
	session *session
	// used says that a tool was called since the folder was prepared.
	used bool
}

type connector func(ctx context.Context, dir string) (*session, error)

// acquire returns an idle instance or starts one, whichever can be had first.
func (h *Host) acquire(ctx context.Context) (*instance, error) {
	for {
		in := h.takeIdle()
		if in == nil {
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case in = <-h.idle:
			case starting() <- struct{}{}:
				return h.startInSlot(ctx)
			}
		}
		if h.refresh(ctx, in) {
			return in, nil
		}
		in.close()
	}
}

func (h *Host) startInSlot(ctx context.Context) (*instance, error) {
	free := sync.OnceFunc(func() { <-starting() })
	defer free()
	defer time.AfterFunc(slotTime, free).Stop()
	if h.command == "" {
		free()
	}
	return h.newInstance(ctx, func(ctx context.Context, dir string) (*session, error) {
		return h.connect(ctx, dir, h.dialect)
	})
}

func (h *Host) takeIdle() *instance {
	select {
	case in := <-h.idle:
		return in
	default:
		return nil
	}
}

// refresh makes an idle instance fit for a new trial. If it cannot, a fresh start will work or say why.
func (h *Host) refresh(ctx context.Context, in *instance) bool {
	if in.session.dead() || in.used && (empty(in.dir) != nil || h.prepare(ctx, in.dir) != nil) {
		return false
	}
	in.used = false
	return true
}

func (h *Host) newInstance(ctx context.Context, connect connector) (*instance, error) {
	// Every sandbox has the same last name, since servers print that too.
	dir := filepath.Join(h.temp, strconv.FormatInt(h.count.Add(1), 10), "sandbox")
	in := &instance{dir: dir, view: h.viewOf(dir)}
	err := os.MkdirAll(dir, 0o755)
	if err == nil {
		err = h.prepare(ctx, dir)
	}
	if err == nil {
		if in.session, err = connect(ctx, dir); err != nil {
			err = h.failed("start", err)
		}
	}
	if err != nil {
		in.close()
		return nil, err
	}
	return in, nil
}

// release keeps an instance that no call has touched, or that the suite lets trials share, and closes any other.
func (h *Host) release(in *instance) {
	spare := !in.used && h.command != "" // a session elsewhere is cheap to open, and expires unseen
	keep := len(h.live) > 0 && !in.session.dead() && (h.suite.Server.Reuse || spare)
	if h.Serial() != "" {
		// Another host may take the port, or reset the state, before this one's next trial.
		keep, in.used = keep && h.suite.Server.Reuse && !h.fixedPort(), true
	}
	if keep {
		select {
		case h.idle <- in:
			return
		default:
		}
	}
	in.close()
}

func (in *instance) close() {
	if in.session != nil {
		in.session.close()
	}
	_ = remove(filepath.Dir(in.dir))
}
