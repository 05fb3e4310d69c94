//go:build unix

package proc

import (
	"fmt"
	"io"
	"os/exec"
	"sync"
	"syscall"
)

// watchScript keeps a list of our groups and kills them when its input ends,
// which happens however this program dies.
const watchScript = `live=' '
while read -r op id; do
	case $op$live in
	+*) live="$live$id " ;;
	-*" $id "*) live="${live%% $id *} ${live#* $id }" ;;
	esac
done
for id in $live; do kill -s KILL -- "-$id"; done`

// A watchdog is one shell that runs while any child does. It covers SIGKILL and crashes,
// where the parent-death signal would reach neither grandchildren nor any system but Linux.
// It learns of a group a moment after the group starts. Without a shell, children still run.
type watchdog struct {
	mu    sync.Mutex
	users int
	cmd   *exec.Cmd
	in    io.WriteCloser
}

var watch watchdog

// Expect says that many children will come and go until done is called,
// so that they share one watchdog even when none is running.
func Expect() (done func()) {
	watch.hold()
	return sync.OnceFunc(watch.drop)
}

func (w *watchdog) hold() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users++; w.users > 1 {
		return
	}
	cmd := shell(watchScript)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setpgid: true}
	if in, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		w.cmd, w.in = cmd, in
	}
}

func (w *watchdog) tell(op rune, id int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.cmd != nil {
		fmt.Fprintf(w.in, "%c %d\n", op, id)
	}
}

func (w *watchdog) drop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.users--; w.users == 0 && w.cmd != nil {
		w.in.Close()
		_ = w.cmd.Wait()
		w.cmd = nil
	}
}
