package tune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"toolhone/internal/toolset"
)

// maxReason limits a line of reason, in characters.
const maxReason = 200

// given returns the candidates that cost nothing to get: the seeds and the plain one.
func (s *search) given() []*candidate {
	var out []*candidate
	for _, seed := range s.in.Seeds {
		origin := seed.Name
		if by := oneLine(seed.File.Origin, maxReason); by != "" {
			origin += " (" + by + ")"
		}
		out = s.admit(out, origin, seed.File)
	}
	if plain := s.plain(); len(plain.Overrides) > 0 {
		out = s.admit(out, "the diagnosis", plain)
	}
	return out
}

// propose asks the rewriter for this round's candidates, all at once.
func (s *search) propose(ctx context.Context) []*candidate {
	type reply struct {
		file           toolset.File
		malformed, err error
	}
	replies := make([]reply, max(s.in.Candidates, 1))
	s.in.progress("round %d: asking %s for %s", s.round, s.in.Rewriter.Name(), count(len(replies), "candidate"))
	brief := s.brief()
	var wg sync.WaitGroup
	for i := range replies {
		r := &replies[i]
		wg.Go(func() {
			r.malformed, r.err = s.ask(ctx, brief, 2*((s.round-1)*len(replies)+i), func(text string) (err error) {
				r.file, err = parseReply(text)
				return err
			})
		})
	}
	wg.Wait()
	var out []*candidate
	for i, r := range replies {
		origin := fmt.Sprintf("%s, candidate %d.%d", s.in.Rewriter.Name(), s.round, i+1)
		switch {
		case r.err != nil:
			s.err = cmp.Or(s.err, r.err)
		case r.malformed != nil:
			s.skip(origin, malformedTwice(r.malformed))
		default:
			out = s.admit(out, origin, r.file)
		}
	}
	return out
}

// ask puts a request to the rewriter under number, and once more under the next if read refuses the reply.
func (s *search) ask(ctx context.Context, request string, number int, read func(string) error) (malformed, err error) {
	for try := range 2 {
		text, err := s.in.Rewriter.Ask(ctx, request, number+try)
		if err != nil {
			return nil, fmt.Errorf("asking the rewriter %s: %w", s.in.Rewriter.Name(), err)
		}
		if malformed = read(text); malformed == nil {
			break
		}
		request += "\nYour last reply could not be read (" + oneLine(malformed.Error(), maxReason) + "). Reply with the JSON object alone.\n"
	}
	return malformed, nil
}

func malformedTwice(err error) string {
	return "skipped: the reply was malformed twice: " + oneLine(err.Error(), maxReason)
}

// parseReply reads an overrides file, also with prose around it.
func parseReply(text string) (toolset.File, error) {
	file, err := toolset.ParseFile("reply", []byte(text))
	if err != nil {
		file, err = toolset.ParseFile("reply", []byte(braced(text)))
	}
	if err == nil && len(file.Overrides) == 0 {
		err = errors.New("it holds no overrides")
	}
	return file, err
}

// braced cuts text down to its outermost braces, if it has any.
func braced(text string) string {
	if start, end := strings.Index(text, "{"), strings.LastIndex(text, "}"); start >= 0 && end > start {
		return text[start : end+1]
	}
	return text
}

func (s *search) skip(origin, cause string) {
	s.attempts = append(s.attempts, attempt{round: s.round, origin: origin, cause: cause})
}

// admit passes a file through the guard, and appends what is left as a candidate unless it is nothing new.
func (s *search) admit(to []*candidate, origin string, file toolset.File) []*candidate {
	accepted, refused := s.guard.filter(s.best.overrides(), file.Overrides)
	for _, r := range refused {
		s.attempts = append(s.attempts, attempt{
			round: s.round, origin: origin, edits: []*edit{{Edit: r.Edit}}, cause: "refused: " + r.Cause, secret: r.HeldOut,
		})
	}
	c := &candidate{round: s.round, origin: origin}
	for _, change := range s.in.Tools.Edits(accepted) {
		i := slices.IndexFunc(s.pool, func(e *edit) bool { return e.Edit == change })
		if i < 0 {
			i, s.pool = len(s.pool), append(s.pool, &edit{Edit: change, round: s.round, origin: origin, reason: reasonFor(file, change)})
		}
		if !slices.Contains(s.best.edits, s.pool[i]) {
			c.edits = append(c.edits, s.pool[i])
		}
	}
	switch {
	case len(c.edits) == 0 && len(refused) > 0:
	case len(c.edits) == 0:
		s.skip(origin, "skipped: it changes nothing")
	case s.with(s.best, c.edits...).spent() > 0 || slices.ContainsFunc(to, func(o *candidate) bool { return slices.Equal(o.edits, c.edits) }):
		s.skip(origin, "skipped: the same as an earlier candidate")
	default:
		to = append(to, c)
	}
	return to
}

// reasonFor is the author's reason for one edit. A parameter shares its tool's only if the tool's own
// text is left alone: otherwise the reason is about that text, which may not be kept.
func reasonFor(file toolset.File, e toolset.Edit) string {
	reason := cmp.Or(file.Reasons[e.Target], file.Reasons[toolset.Target{Tool: e.String()}])
	tool := toolset.Target{Tool: e.Tool}
	if _, rewritten := file.Overrides[tool]; !rewritten {
		reason = cmp.Or(reason, file.Reasons[tool])
	}
	return oneLine(reason, maxReason)
}
