//go:build unix && !linux

package proc

import "syscall"

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// descendants has no cheap answer here, so only the group is killed.
func descendants(int) []int { return nil }
