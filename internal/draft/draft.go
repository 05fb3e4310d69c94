// Package draft writes a first suite and workflow for a server, and adds scenarios to a suite later.
// It overwrites nothing, copies no secret, and writes only suites that load back as they were meant.
// It starts no server and calls no model itself: both come in through [Options].
package draft

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"toolhone/internal/lint"
	"toolhone/internal/suite"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
)

// Options say which server to draft for, and how.
type Options struct {
	// Root is the repository's root, where a suite's commands run. Empty means the current folder.
	Root string
	// Path is the folder of suites, or one suite's file. Empty means "scenarios" in Root.
	Path string
	// Command starts the server from the current folder. Otherwise Config names an MCP client's
	// config file, and Entry the server in it, which may be left out if there is only one.
	Command       []string
	Config, Entry string
	// Add appends scenarios for uncovered tools to a suite that exists. It needs no Command if there is one suite.
	Add bool
	// BriefOnly stops at the brief, and writes nothing.
	BriefOnly bool
	// List returns the tools of the suite's server. A new suite comes with no scenarios and
	// no build, since the user's command is taken to run as the work tree stands.
	List func(context.Context, *suite.Suite) (toolset.Set, error)
	// Ask returns a drafter's reply to a brief, and Origin names that drafter. With no Ask, a skeleton is written.
	Ask    func(ctx context.Context, brief string) (string, error)
	Origin string
	// KeyVariable names the model's key in the workflow.
	KeyVariable string
}

// An Outcome says what was done. Its text may come from a server or a model.
type Outcome struct {
	// Brief is set only with BriefOnly.
	Brief string
	// Suite is the suite's file. Written lists the files that were made or added to.
	Suite   string
	Written []string
	// Drafted counts the new scenarios, and HeldOut those of them that are held out.
	Drafted, HeldOut int
	// Dropped gives the reason for each draft that was left out.
	Dropped []string
	// Notes are what the user should know or do next.
	Notes []string
}

// A job is one run.
type job struct {
	Options
	Outcome
	// launch is nil when the server is known only from its suite; existing is nil when there is no suite yet.
	launch   *launch
	existing *suite.Suite
}

// Run writes a suite and a workflow, or with Add extends a suite. After an error, the outcome holds what was done.
func Run(ctx context.Context, o Options) (Outcome, error) {
	j := job{Options: o}
	err := j.run(ctx)
	return j.Outcome, err
}

func (j *job) notef(format string, args ...any) {
	j.Notes = append(j.Notes, fmt.Sprintf(format, args...))
}

func (j *job) run(ctx context.Context) error {
	if err := errors.Join(j.findServer(), j.findSuite()); err != nil {
		return err
	}
	switch {
	case j.existing == nil && j.launch == nil:
		return errors.New("no server is named; give its command after --, as in toolhone init -- node server.js, or a client's config file")
	case j.existing == nil:
		return j.create(ctx)
	case j.Add || j.BriefOnly:
		return j.extend(ctx)
	}
	j.notef("%s exists and was left as it is; add scenarios for its uncovered tools with toolhone init --add", j.Suite)
	if j.launch == nil {
		return nil
	}
	return j.writeWorkflow()
}

func (j *job) findServer() error {
	here, err := os.Getwd()
	if err != nil {
		return err
	}
	if j.Root, err = filepath.Abs(j.Root); err != nil {
		return err
	}
	at := place{root: resolved(j.Root), here: resolved(here)}
	switch {
	case len(j.Command) > 0 && j.Config != "":
		return errors.New("both a command and a config file name the server; give one")
	case len(j.Command) > 0:
		j.launch = at.launch("", fromCommand(j.Command))
	case j.Config != "":
		name, e, err := readConfig(j.Config, j.Entry)
		if err != nil {
			return err
		}
		j.launch = at.launch(name, e)
	}
	return nil
}

// findSuite settles the suite's file, and loads it if it exists.
func (j *job) findSuite() error {
	j.Path = cmp.Or(j.Path, shortPath(filepath.Join(j.Root, "scenarios")))
	suites, err := suite.Load(j.Path)
	if err != nil && !errors.Is(err, suite.ErrNone) {
		return err
	}
	isFile := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(j.Path)))
	if j.launch != nil && !isFile {
		suites = slices.DeleteFunc(suites, func(s *suite.Suite) bool { return !j.launch.describes(s) })
	}
	switch {
	case len(suites) > 1 && j.launch == nil:
		return fmt.Errorf("%s holds %d suites; name the file to add to", j.Path, len(suites))
	case len(suites) > 0:
		j.existing, j.Suite = suites[0], suites[0].File
	case j.launch == nil:
	case strings.EqualFold(filepath.Ext(j.Path), ".json"):
		return fmt.Errorf("%s: a new suite has comments, which JSON cannot hold; end its name in .yaml", j.Path)
	case isFile:
		j.Suite = j.Path
	default:
		j.Suite = freeName(filepath.Join(j.Path, j.launch.name), ".yaml")
	}
	return nil
}

func (j *job) list(ctx context.Context, s *suite.Suite) (toolset.Set, error) {
	tools, err := j.List(ctx, s)
	if err == nil && len(tools.Tools) == 0 {
		err = errors.New("the server lists no tools, so there is nothing to draft; check its arguments and environment")
	}
	return tools, err
}

func (j *job) create(ctx context.Context) error {
	tools, err := j.list(ctx, &suite.Suite{Name: j.launch.name, File: j.Suite, Server: j.launch.live})
	if err != nil {
		return err
	}
	if j.BriefOnly {
		j.Brief = Brief(tools, nil)
		return nil
	}
	// Better to learn that the folder cannot be made before the drafts are paid for.
	if err := os.MkdirAll(filepath.Dir(j.Suite), 0o755); err != nil {
		return err
	}
	b := newBatch(tools, nil)
	if j.Ask == nil {
		j.notef("no model was set, so %s is a skeleton; fill it in, or draft scenarios with toolhone init --add", j.Suite)
	} else if err := j.draft(ctx, b); err != nil {
		return err
	}
	text := newSuite(j.launch, b, j.Origin)
	if err := b.readsBack(j.Suite, text); err != nil {
		return j.setAside(b, err)
	}
	if err := j.writeNew(j.Suite, text); err != nil {
		return err
	}
	j.count(b)
	j.Notes = append(j.Notes, j.launch.notes...)
	return j.writeWorkflow()
}

func (j *job) extend(ctx context.Context) error {
	tools, err := j.list(ctx, j.existing)
	if err != nil {
		return err
	}
	uncovered := lint.Uncovered(j.existing.Scenarios, tools)
	switch {
	case len(uncovered) == 0:
		j.notef("every tool has a scenario in %s already", j.Suite)
		return nil
	case j.BriefOnly:
		j.Brief = Brief(tools, j.existing.Scenarios)
		return nil
	case j.Ask == nil:
		return fmt.Errorf("%d tools have no scenario, and there is no model to draft them; set one, or give the text of --brief to any assistant", len(uncovered))
	}
	b := newBatch(tools, j.existing)
	if err := j.draft(ctx, b); err != nil {
		return err
	}
	data, err := appended(j.Suite, b, j.Origin)
	if err != nil {
		return j.setAside(b, err)
	}
	if err := textfile.Write(j.Suite, data); err != nil {
		return err
	}
	j.Written = append(j.Written, j.Suite)
	j.count(b)
	return nil
}

// draft asks once, and once more if too few drafts were usable.
func (j *job) draft(ctx context.Context, b *batch) error {
	brief := Brief(b.tools, b.existing)
	reply, err := j.Ask(ctx, brief)
	if err != nil {
		return fmt.Errorf("drafting scenarios: %w", err)
	}
	b.take(reply)
	if least, _ := wanted(b.tools, b.existing); len(b.drafts) < least {
		again, err := j.Ask(ctx, brief+b.feedback())
		if err != nil {
			j.notef("asking for more drafts failed: %v", err)
		} else if again != reply {
			b.take(again)
		}
	}
	j.Dropped = b.dropped
	if len(b.drafts) == 0 {
		return fmt.Errorf("the reply held no usable scenario, so nothing was written; try a larger model, or give the text of --brief to any assistant\n%s",
			strings.Join(b.dropped, "\n"))
	}
	b.mark()
	return nil
}

func (j *job) count(b *batch) {
	j.Drafted = len(b.drafts)
	for _, d := range b.drafts {
		if d.Holdout {
			j.HeldOut++
		}
	}
}

// setAside keeps drafts that were paid for but cannot go into the suite.
func (j *job) setAside(b *batch, cause error) error {
	if len(b.drafts) == 0 {
		return cause
	}
	path := freeName(strings.TrimSuffix(j.Suite, filepath.Ext(j.Suite))+".drafts", ".txt")
	if err := j.writeNew(path, b.scenarios("  ", j.Origin)); err != nil {
		return errors.Join(cause, err)
	}
	return fmt.Errorf("%s: the drafts could not be added: %w; copy them in from %s", j.Suite, cause, path)
}
