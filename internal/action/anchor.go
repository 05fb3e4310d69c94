package action

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"toolhone/internal/github"
	"toolhone/internal/result"
	"toolhone/internal/saved"
	"toolhone/internal/textfile"
	"toolhone/internal/toolset"
	"toolhone/internal/udiff"
)

func applied(run *result.Run) []toolset.Edit {
	if run.Patch == nil {
		return nil
	}
	return run.Patch.Applied
}

// anchor moves the run's patch from the workspace, which is mostly a merge commit, onto the pull
// request's head, where people will apply it. It returns head's files, or nil if the patch does not fit.
func (s *step) anchor(ctx context.Context, run *result.Run, pull *github.Pull, out string) []result.FileChange {
	if run.Patch == nil || len(run.Patch.Files) == 0 {
		return nil
	}
	var files []result.FileChange
	for _, f := range run.Patch.Files {
		head, err := s.git.file(ctx, pull.HeadSHA, f.Path)
		if err != nil {
			run.Notes = append(run.Notes, "The patch is for the merge commit, since head could not be read; set fetch-depth: 2 on actions/checkout to apply it with a click.")
			return nil
		}
		moved, ok := moveChange(f, head)
		if !ok {
			run.Notes = append(run.Notes, fmt.Sprintf("The patch changes lines of %s that this branch lacks. Merge or rebase on %s to apply it.", f.Path, pull.BaseRef))
			return nil
		}
		files = append(files, moved)
	}
	diff := udiff.Format(files)
	if diff == run.Patch.Diff || s.secrets.redact(diff) != diff {
		return files
	}
	run.Patch.Diff = diff
	if err := textfile.Write(filepath.Join(out, saved.PatchFile), []byte(diff)); err != nil {
		s.runner.say(levelWarning, "The artifact's patch is for the merge commit: %v", err)
	}
	return files
}

// moveChange makes to head the change that f makes to its own Before. It fails where both differ from Before in the same lines.
func moveChange(f result.FileChange, head []byte) (result.FileChange, bool) {
	if f.Before == nil || head == nil {
		return f, f.Before == nil && head == nil
	}
	crlf := []byte("\r\n")
	if bytes.Contains(f.Before, crlf) && !bytes.Contains(head, crlf) { // git converted them on checkout
		f.Before = bytes.ReplaceAll(f.Before, crlf, crlf[1:])
		if f.After != nil {
			f.After = bytes.ReplaceAll(f.After, crlf, crlf[1:])
		}
	}
	if same := bytes.Equal(f.Before, head); same || f.After == nil {
		return f, same
	}
	theirs := udiff.Blocks(f.Before, head)
	headLines, afterLines := slices.Collect(bytes.Lines(head)), slices.Collect(bytes.Lines(f.After))
	var merged [][]byte
	done, grown := 0, 0
	for _, ours := range udiff.Blocks(f.Before, f.After) {
		start, ok := lineOnHead(ours, theirs)
		if !ok || start < done {
			return f, false
		}
		merged = append(merged, headLines[done:start]...)
		merged = append(merged, afterLines[ours.Start-1+grown:][:len(ours.New)]...)
		done, grown = start+len(ours.Old), grown+len(ours.New)-len(ours.Old)
	}
	merged = append(merged, headLines[done:]...)
	for _, line := range merged[:max(len(merged)-1, 0)] {
		if !bytes.HasSuffix(line, crlf[1:]) { // one side's last line would run into the other's
			return f, false
		}
	}
	return result.FileChange{Path: f.Path, Before: head, After: bytes.Join(merged, nil)}, true
}

// lineOnHead gives the index at which the block starts once the other blocks are made, unless one of them overlaps it.
func lineOnHead(b udiff.Block, others []udiff.Block) (int, bool) {
	start := b.Start - 1
	for _, o := range others {
		if o.Start+len(o.Old) <= b.Start {
			start += len(o.New) - len(o.Old)
		} else if o.Start < b.Start+len(b.Old) {
			return 0, false
		}
	}
	return start, true
}
