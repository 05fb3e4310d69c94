package check

import (
	"context"
	"fmt"
	"strconv"

	"toolhone/internal/chat"
	"toolhone/internal/model"
	"toolhone/internal/proc"
	"toolhone/internal/textfile"
	"toolhone/internal/tune"
)

type modelRewriter struct{ *model.Client }

func (r modelRewriter) Ask(ctx context.Context, brief string, number int) (string, error) {
	reply, err := r.Turn(ctx, chat.Request{Messages: []chat.Message{{Role: chat.User, Text: brief}}, Trial: number})
	return reply.Message.Text, err
}

// A commandRewriter is a command that reads the brief and writes the reply.
type commandRewriter struct {
	script string
	cache  *model.Cache
}

// Name leaves the command line out, since it may hold a key.
func (commandRewriter) Name() string { return "the rewriter command" }

func (r commandRewriter) Ask(ctx context.Context, brief string, number int) (string, error) {
	return r.cache.Memo([]string{r.script, brief, strconv.Itoa(number)}, func() (string, error) {
		out, err := proc.Filter(ctx, ".", r.script, []byte(brief))
		if err != nil {
			return "", fmt.Errorf("the rewriter command: %w", err)
		}
		out, err = textfile.Decode("the rewriter command's reply", out)
		return string(out), err
	})
}

// Rewriter opens the rewriter alone, for drafting scenarios. With none named and no key set, the error is [model.ErrNoKey].
func (j *Job) Rewriter(progress Progress) (tune.Rewriter, error) {
	j.progress = progress
	cache, err := model.OpenCache(j.o.CacheDir, model.CacheOptions{})
	if err != nil {
		return nil, err
	}
	names := j.o.Models
	if j.o.Rewriter != "" || j.o.RewriterCommand != "" {
		names = append(names, j.o.Rewriter)
	} else if len(names) == 0 {
		if names, err = j.defaultModel(); err != nil {
			return nil, err
		}
	}
	return j.openRewriter(cache, names)
}
