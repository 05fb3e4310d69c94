// Survey measures patching on published MCP servers. It installs each one at a pinned version,
// rewrites every description, and prints a Markdown table of what was patched and proven.
//
//	go run ./internal/patch/survey [-dir DIR] [-v] [NAME...]
//
// It needs git, npm and pip, and runs the servers' code. It exits with status 1 on a wrong patch.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
)

func main() {
	dir := flag.String("dir", filepath.Join(os.TempDir(), "toolhone-survey"), "folder for the installed servers and their patches")
	verbose := flag.Bool("v", false, "print the reason for each edit that was not patched")
	install := flag.Bool("install", false, "only install, so that the survey itself can run offline")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, *dir, flag.Args(), *install, *verbose)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "survey:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, dir string, names []string, onlyInstall, verbose bool) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		if !slices.ContainsFunc(subjects, func(s subject) bool { return s.name == name }) {
			return fmt.Errorf("there is no server %q; see subjects.go", name)
		}
	}
	var errs []error
	var rows []row
	for _, s := range subjects {
		if len(names) > 0 && !slices.Contains(names, s.name) {
			continue
		}
		tree, err := s.install(ctx, filepath.Join(dir, s.name))
		if err == nil && !onlyInstall {
			var r row
			if r, err = tree.survey(ctx, verbose); err == nil {
				rows = append(rows, r)
			}
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	if len(rows) > 0 {
		printTable(rows)
	}
	return errors.Join(errs...)
}

func printTable(rows []row) {
	fmt.Println("| Server | Tools | Amended | Replaced | Parameters (undescribed) | Amended | Replaced | Builds |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	totals := map[string]*row{"Tuned on": {}, "Held out": {}, "All": {}}
	for _, r := range rows {
		group, note := "Tuned on", ""
		if r.heldOut {
			group, note = "Held out", " †"
		}
		totals[group].add(r)
		totals["All"].add(r)
		fmt.Printf("| %s %s%s | %d | %d | %d | %d (%d) | %d | %d | %d, %d |\n", r.title(), r.version, note,
			r.tools, r.patched[amended].tools, r.patched[replaced].tools,
			r.params, r.undescribed, r.patched[amended].params, r.patched[replaced].params, r.patched[amended].builds, r.patched[replaced].builds)
	}
	share := func(n, of int) string { return fmt.Sprintf("%d (%.1f%%)", n, 100*float64(n)/float64(max(of, 1))) }
	for _, group := range []string{"Tuned on", "Held out", "All"} {
		if t := totals[group]; t.tools > 0 {
			fmt.Printf("| **%s** | %d | %s | %s | %d (%d) | %s | %s | |\n", group,
				t.tools, share(t.patched[amended].tools, t.tools), share(t.patched[replaced].tools, t.tools),
				t.params, t.undescribed, share(t.patched[amended].params, t.params), share(t.patched[replaced].params, t.params))
		}
	}
	for mode, c := range totals["All"].patched {
		fmt.Printf("\n%s, not patched: %d shared with another description, %d holding computed text, %d other.", modeNames[mode], c.shared, c.computed, c.other)
	}
	fmt.Println()
}
